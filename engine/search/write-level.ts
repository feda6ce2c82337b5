import type { HistoryEvent } from '../../model/history.ts'
import { namesIn } from '../../model/reflection.ts'
import type { Result } from '../../model/result.ts'
import type { Executor } from '../simulation/executor.ts'
import { expand, root } from './branch.ts'

export interface WriteLevel {
  writes: NonNullable<Result['writes']>
  /** Why a check at this level is incomplete unless the user accepts it, and the cure. */
  problem?: string | undefined
}

const ACCEPT = 'or pass --unseen-writes to accept a check that crashes only between calls, requests and tool effects.'

/** From the first call to the restart. */
const firstTurnOf = (events: readonly HistoryEvent[]): readonly HistoryEvent[] =>
  events.slice(
    events.findIndex(({ type }) => type === 'call'),
    events.findIndex(({ type }) => type === 'crash'),
  )

async function untracedLevel(executor: Executor): Promise<'shown' | 'unseen'> {
  const { events } = await executor.controls.of(true)
  // With no tracer, each write is a commit to a service.
  const showsWrites = executor.target.process?.noTracer !== undefined
  return firstTurnOf(events).some(({ type }) => type === 'append' || (showsWrites && type === 'write'))
    ? 'shown'
    : 'unseen'
}

/** The level of a target that did something which the trace does not account for. */
export const unsoundLevel = async (executor: Executor, why: string): Promise<WriteLevel> => ({
  writes: await untracedLevel(executor),
  problem: `No crash can be placed between the target's writes, because ${why}. Keep all data in plain files under "dataDir" or in plain tables, ${ACCEPT}`,
})

/** A runtime may write a log and keep its state in a service. Then an image from before a turn still knows of that turn. */
async function remembersPastItsFiles(executor: Executor): Promise<boolean> {
  const steps = ['earlier', 'later'].map((id) => ({ do: 'send', id, kind: 'prompt' }) as const)
  const setup = await executor.prepare({ steps, calm: false })
  const { children } = await expand(root(setup, { faults: [], crashes: 1, skipsStartUp: true }))
  const { world } = await expand(children[0] as (typeof children)[number])
  const request = world.events.find((event) => event.type === 'request')?.request
  return request?.messages.some(({ text }) => namesIn(text).includes('later')) === true
}

/** How much of the target's writing a search can see. */
export async function writeLevelOf(executor: Executor): Promise<WriteLevel> {
  const { process, traits } = executor.target
  // A target that cannot answer a plain prompt does not work, and its silence in other scenarios is no finding.
  if (traits.kinds.length > 0) await executor.controls.of(true)
  if (!process) return { writes: 'shown' }
  // A runner alone has no conversation to look for. What it stores on the platform, it shows by asking for it.
  if (traits.kinds.length === 0) return { writes: process.noTracer ? 'shown' : 'traced' }
  const { events, untraced } = await executor.controls.of(true)
  if (untraced) return unsoundLevel(executor, untraced)
  const isWriting = !process.noTracer && firstTurnOf(events).some(({ type }) => type === 'write')
  if (isWriting && !(await remembersPastItsFiles(executor))) return { writes: 'traced' }
  const writes = await untracedLevel(executor)
  if (writes === 'shown') return { writes }
  const cause = process.noTracer
    ? `${process.noTracer}. Run "apt-get install strace util-linux" on Linux with ptrace allowed`
    : 'it does not keep its conversations in its data folder, its home, or a service that its adapter asks for. Keep them there'
  return { writes, problem: `No write of the target is seen: ${cause}; or report its writes in the adapter; ${ACCEPT}` }
}
