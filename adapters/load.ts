import { statSync } from 'node:fs'
import { maskFor } from '../engine/targets/secrets.ts'
import type { TargetOptions } from '../engine/targets/target.ts'
import type { Target } from '../model/contract.ts'
import { UsageError } from '../model/errors.ts'
import { findBundled } from './index.ts'
import { withRunner } from './with-runner.ts'

/**
 * A bundled name, the path of an adapter file, a command that speaks the line protocol, or one that speaks the Agent Client
 * Protocol. `approvals` says that such an agent is set to ask before it calls the tool `publish`.
 */
export type TargetName = string | { exec: string } | { acp: string; approvals?: boolean | undefined }

/** How a command line names the target. The second is its id. */
export function targetArgsOf(
  name: TargetName,
  env: TargetOptions['env'] = {},
): [flag: string, id: string, ...more: string[]] {
  if (typeof name === 'string') return ['--target', name]
  if (!('acp' in name)) return ['--exec', maskFor(env)(name.exec)]
  return ['--acp', maskFor(env)(name.acp), ...(name.approvals ? ['--acp-approvals'] : [])]
}

export interface LoadOptions extends TargetOptions {
  /** Put the reference runner in front of a runtime that has none, so that it can be given work items. */
  runner?: boolean | undefined
}

async function loadBare(name: TargetName, options: TargetOptions): Promise<Target> {
  const bundled = typeof name === 'string' ? await findBundled(name) : undefined
  if (bundled) return bundled.load(options)
  if (typeof name !== 'string' && 'acp' in name)
    return (await import('./acp-target.ts')).loadAcp(name.acp, name.approvals === true, options)
  const { execTarget, fileTarget } = await import('../engine/targets/kinds.ts')
  if (typeof name !== 'string') return execTarget(name.exec, options)
  if (statSync(name, { throwIfNoEntry: false })?.isFile()) return fileTarget(name, options)
  throw new UsageError(
    `there is no target "${name}". Give the path of an adapter file, or run "steerproof list targets".`,
  )
}

export async function loadTarget(name: TargetName, options: LoadOptions = {}): Promise<Target> {
  const target = await loadBare(name, options)
  return options.runner && !target.runner ? withRunner(target) : target
}
