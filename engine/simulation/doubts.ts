import type { EventOf, HistoryEvent } from '../../model/history.ts'
import { isSameRecord } from '../../model/records.ts'
import type { LogRecord } from '../../model/vocabulary.ts'

/** Whether the next read of the log has the append's first record more often than `committed` explains. */
function isInLog(
  { session, records }: EventOf<'append'>,
  committed: LogRecord[],
  later: readonly HistoryEvent[],
): boolean {
  const read = later.find((event): event is EventOf<'read'> => event.type === 'read' && event.session === session)
  const copiesIn = (log: readonly LogRecord[]): number =>
    log.filter((record) => isSameRecord(record, records[0])).length
  return copiesIn(read?.records ?? []) > copiesIn(committed)
}

/**
 * A crash can fall inside a shown write, after a change to a file and before the adapter has reported the commit. Only the
 * log can say whether that write is committed. If it is, the history gets the `commit` that was never reported.
 */
export function withDoubtsSettled(events: readonly HistoryEvent[]): HistoryEvent[] {
  const appends = new Map<string, EventOf<'append'>>()
  const committed = new Map<string, LogRecord[]>()
  const begun = new Set<string>()
  const settled: HistoryEvent[] = []
  function add(event: HistoryEvent): void {
    settled.push(event)
    if (event.type === 'append') appends.set(event.append, event)
    if (event.type === 'write' && event.append !== undefined) begun.add(event.append)
    if (event.type === 'commit' || event.type === 'fail') begun.delete(event.append)
    const append = event.type === 'commit' ? appends.get(event.append) : undefined
    if (append && !committed.get(append.session)?.push(...append.records))
      committed.set(append.session, [...append.records])
  }
  for (const [at, event] of events.entries()) {
    const isCrash = event.type === 'crash' || (event.type === 'fault' && events[at + 1]?.type === 'crash')
    for (const id of isCrash ? begun : []) {
      const append = appends.get(id)
      if (append && isInLog(append, committed.get(append.session) ?? [], events.slice(at)))
        add({ type: 'commit', append: id })
    }
    if (isCrash) begun.clear()
    add(event)
  }
  return settled
}
