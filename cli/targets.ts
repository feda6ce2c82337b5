import { readdirSync, readFileSync } from 'node:fs'
import { loadTarget } from '../adapters/load.ts'
import type { Invocation } from '../engine/results/command-line.ts'
import { maskFor } from '../engine/targets/secrets.ts'
import type { Target } from '../model/contract.ts'
import { UsageError } from '../model/errors.ts'

export interface TargetFlags {
  exec?: string
  env?: string[]
  timeout?: number
  allowNetwork?: boolean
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

export const isScript = (name: string): boolean => /\.([cm]?[jt]s|py)$/.test(name)

/** The file that `init` writes, or else the one that exports an adapter. To check the reference instead would pass. */
export function adapterHere({ exec }: TargetFlags): string | undefined {
  if (exec !== undefined) return undefined
  const scripts = readdirSync('.', { withFileTypes: true }).flatMap((entry) =>
    entry.isFile() && isScript(entry.name) ? entry.name : [],
  )
  const named = scripts.filter((name) => name.startsWith('steerproof.adapter.'))
  const found =
    named.length > 0
      ? named
      : scripts.filter((name) => /^export default defineAdapter\(/m.test(readFileSync(name, 'utf8')))
  if (found.length > 1) throw new UsageError(`this folder has several adapters: ${found.join(', ')}. Name the target.`)
  return found[0]
}

export function choose(name: string | undefined, { exec, env = [], timeout, allowNetwork }: TargetFlags): Choice {
  if (name !== undefined && exec !== undefined) throw new UsageError('give a target or --exec, not both.')
  if (exec?.trim() === '') throw new UsageError('--exec is empty. Give the command that starts your adapter.')
  const options = { env: passed(env), timeoutMs: timeout, allowNetwork }
  const id = exec === undefined ? (name ?? 'reference') : maskFor(options.env)(exec)
  const targetArgs = [exec === undefined ? '--target' : '--exec', id, ...env.flatMap((variable) => ['--env', variable])]
  if (allowNetwork) targetArgs.push('--allow-network')
  const load = (runner?: boolean): Promise<Target> =>
    loadTarget(exec === undefined ? id : { exec }, { ...options, runner })
  return { id, invocation: { program: PROGRAM, targetArgs }, load }
}
