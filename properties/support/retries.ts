import type { EventOf, HistoryEvent } from '../../model/history.ts'
import { isSameRecord } from '../../model/records.ts'

interface Failure {
  at: number
  append: EventOf<'append'>
}

/**
 * The positions of the failures that were not for good: the next thing that their writer did was to try the same
 * records again. A crash ends that chance, and so does an error to a caller of the session who was waiting.
 */
export function retriedFailures(events: readonly HistoryEvent[]): Set<number> {
  const retried = new Set<number>()
  const appends = new Map<string, EventOf<'append'>>()
  const calls = new Map<string, { at: number; session: string }>()
  /** By session. */
  const open = new Map<string, Failure[]>()
  for (let at = 0; at < events.length; at++) {
    const event = events[at] as HistoryEvent
    if (event.type === 'call') calls.set(event.call, { at, session: event.input.session })
    else if (event.type === 'crash') open.clear()
    else if (event.type === 'fail') {
      const append = appends.get(event.append)
      if (append && !open.get(append.session)?.push({ at, append })) open.set(append.session, [{ at, append }])
    } else if (event.type === 'error') {
      const call = calls.get(event.call)
      const failures = call && open.get(call.session)
      while (call && failures && (failures.at(-1)?.at ?? -1) > call.at) failures.pop()
    } else if (event.type === 'append') {
      appends.set(event.append, event)
      const failures = open.get(event.session)
      if (!failures?.length) continue
      for (const { at: failedAt, append } of failures)
        if (append.host === event.host && isSameRecord(event.records[0], append.records[0])) retried.add(failedAt)
      open.set(
        event.session,
        failures.filter(({ append }) => append.host !== event.host),
      )
    }
  }
  return retried
}
