import { unstarted } from '../engine/results/verdict.ts'
import { TargetError } from '../model/errors.ts'
import type { Result } from '../model/result.ts'

/** Runs a command on a target. One that does not even start still gets a result, which is incomplete. */
export const attempt = (command: Result['command'], id: string, run: () => Promise<Result>): Promise<Result> =>
  run().catch((error) => {
    if (!(error instanceof TargetError)) throw error
    return unstarted(command, id, error.message)
  })
