import type { Result } from '../../model/result.ts'
import type { Executor } from '../simulation/executor.ts'

export interface WriteLevel {
  writes: NonNullable<Result['writes']>
  /** Why a check at this level is incomplete unless the user accepts it, and the cure. */
  problem?: string | undefined
}

const ACCEPT = 'or pass --unseen-writes to accept a check that crashes only between calls, requests and tool effects.'

/** How much of the target's writing a search can see. An unsteered run with a restart tells. */
export async function writeLevelOf(executor: Executor): Promise<WriteLevel> {
  const { process } = executor.target
  if (!process) return { writes: 'shown' }
  const { events, untraced } = await executor.controlRun(true)
  const firstLife = events.slice(
    events.findIndex(({ type }) => type === 'call'),
    events.findIndex(({ type }) => type === 'crash'),
  )
  const writes = firstLife.some(({ type }) => type === 'append') ? 'shown' : 'unseen'
  if (untraced)
    return {
      writes,
      problem: `The target has no sound crash images: ${untraced}. Change how it stores that, ${ACCEPT}`,
    }
  if (firstLife.some(({ type }) => type === 'write')) return { writes: 'traced' }
  if (writes === 'shown') return { writes }
  const cause = process.noTracer
    ? `${process.noTracer}. Install strace ("apt-get install strace") on Linux with ptrace allowed`
    : 'it wrote no file in its data folder or its home during a turn. Keep its data there'
  return { writes, problem: `No write of the target is seen: ${cause}; or show its writes in the adapter; ${ACCEPT}` }
}
