import { unstarted } from '../engine/verdict.ts'
import type { Target } from '../model/contract.ts'
import { TargetError } from '../model/errors.ts'
import type { Result } from '../model/result.ts'
import type { Choice } from './targets.ts'

/** Runs a command on a target. One that does not even start still gets a result, which is incomplete. */
export async function attempt(
  command: Result['command'],
  { id, load }: Choice,
  run: (target: Target) => Promise<Result>,
): Promise<Result> {
  try {
    return await run(await load())
  } catch (error) {
    if (!(error instanceof TargetError)) throw error
    return unstarted(command, id, error.message)
  }
}
