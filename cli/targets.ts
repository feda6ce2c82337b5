import { readdirSync, readFileSync } from 'node:fs'
import { loadTarget, type TargetName, targetArgsOf } from '../adapters/load.ts'
import type { Invocation } from '../engine/results/command-line.ts'
import type { Target } from '../model/contract.ts'
import { UsageError } from '../model/errors.ts'

export interface TargetFlags {
  exec?: string
  acp?: string
  acpApprovals?: boolean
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

/** The command that is the target, if one is. */
export const commandIn = ({ exec, acp }: TargetFlags): string | undefined => exec ?? acp

export const isScript = (name: string): boolean => /\.([cm]?[jt]s|py)$/.test(name)

/** The file that `init` writes, or else the one that exports an adapter. To check the reference instead would pass. */
export function adapterHere(flags: TargetFlags): string | undefined {
  if (commandIn(flags) !== undefined) return undefined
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

function targetOf(name: string | undefined, { exec, acp, acpApprovals }: TargetFlags): TargetName {
  if (exec !== undefined && acp !== undefined) throw new UsageError('give --exec or --acp, not both.')
  if (name !== undefined && (exec !== undefined || acp !== undefined))
    throw new UsageError(`give a target or ${exec === undefined ? '--acp' : '--exec'}, not both.`)
  if (exec?.trim() === '') throw new UsageError('--exec is empty. Give the command that starts your adapter.')
  if (acp?.trim() === '') throw new UsageError('--acp is empty. Give the command that starts your agent.')
  if (acp !== undefined) return { acp, approvals: acpApprovals }
  if (acpApprovals) throw new UsageError('--acp-approvals needs --acp.')
  return exec === undefined ? (name ?? 'reference') : { exec }
}

export function choose(name: string | undefined, flags: TargetFlags): Choice {
  const { env = [], timeout, allowNetwork } = flags
  const target = targetOf(name, flags)
  const options = { env: passed(env), timeoutMs: timeout, allowNetwork }
  const naming = targetArgsOf(target, options.env)
  const targetArgs = [...naming, ...env.flatMap((variable) => ['--env', variable])]
  if (allowNetwork) targetArgs.push('--allow-network')
  const load = (runner?: boolean): Promise<Target> => loadTarget(target, { ...options, runner })
  return { id: naming[1], invocation: { program: PROGRAM, targetArgs }, load }
}
