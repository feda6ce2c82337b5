import { loadTarget } from '../adapters/load.ts'
import type { Invocation } from '../engine/results/command-line.ts'
import type { Target } from '../model/contract.ts'
import { UsageError } from '../model/errors.ts'

export interface TargetFlags {
  exec?: string
  env?: string[]
  timeout?: number
}

export interface Choice {
  id: string
  invocation: Invocation
  /** With `runner`, it can be given work items. */
  load(runner?: boolean): Promise<Target>
}

export const PROGRAM: string =
  process.env.npm_package_name === 'steerproof' ? 'npm run -s steerproof --' : 'npx steerproof'

/** Only names are taken, so that no secret is ever part of a command that a report prints. */
function passed(names: readonly string[]): Record<string, string> {
  return Object.fromEntries(
    names.map((name) => {
      const value = process.env[name]
      if (value === undefined)
        throw new UsageError(`--env takes the name of a variable that is set. Export "${name.split('=')[0]}" first.`)
      return [name, value]
    }),
  )
}

export function choose(name: string | undefined, { exec, env = [], timeout }: TargetFlags): Choice {
  if (name !== undefined && exec !== undefined) throw new UsageError('give a target or --exec, not both.')
  if (exec?.trim() === '') throw new UsageError('--exec is empty. Give the command that starts your adapter.')
  const options = { env: passed(env), timeoutMs: timeout }
  const id = exec ?? name ?? 'reference'
  const targetArgs = [exec === undefined ? '--target' : '--exec', id, ...env.flatMap((variable) => ['--env', variable])]
  const load = (runner?: boolean): Promise<Target> =>
    loadTarget(exec === undefined ? id : { exec }, { ...options, runner })
  return { id, invocation: { program: PROGRAM, targetArgs }, load }
}
