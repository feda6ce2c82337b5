import { statSync } from 'node:fs'
import { resolve } from 'node:path'
import { findBundled } from '../adapters/index.ts'
import type { Invocation } from '../engine/command-line.ts'
import type { TargetOptions } from '../engine/process/target.ts'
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
  load(): Promise<Target>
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

/** A bundled name, or the path of an adapter file. */
export async function loadTarget(name: string, options: TargetOptions = {}): Promise<Target> {
  const bundled = await findBundled(name)
  if (bundled) return bundled.load(options)
  if (!statSync(name, { throwIfNoEntry: false })?.isFile()) {
    throw new UsageError(
      `there is no target "${name}". Give the path of an adapter file, or run "steerproof list targets".`,
    )
  }
  return (await import('../engine/process/target.ts')).moduleTarget(name, resolve(name), 'default', options)
}

export function choose(name: string | undefined, { exec, env = [], timeout }: TargetFlags): Choice {
  if (name !== undefined && exec !== undefined) throw new UsageError('give a target or --exec, not both.')
  if (exec?.trim() === '') throw new UsageError('--exec is empty. Give the command that starts your adapter.')
  const options = { env: passed(env), timeoutMs: timeout }
  const id = exec ?? name ?? 'reference'
  const targetArgs = [exec === undefined ? '--target' : '--exec', id, ...env.flatMap((variable) => ['--env', variable])]
  const load = async (): Promise<Target> =>
    exec === undefined
      ? loadTarget(id, options)
      : (await import('../engine/process/target.ts')).execTarget(exec, options)
  return { id, invocation: { program: PROGRAM, targetArgs }, load }
}
