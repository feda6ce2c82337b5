import { UsageError } from '../../model/errors.ts'
import type { History, HistoryEvent } from '../../model/history.ts'
import { INPUT } from '../../model/records.ts'
import type { LogLine } from './log-lines.ts'
import { entriesOf, type PlainReceipt, type PlainRecord } from './plain-entries.ts'

const MAIN = 'main'

/** A log of `harness.input…` records and the receipts that callers got, in any order among each other. */
export class PlainLog {
  /** The lines that may be records or receipts, and cannot be used. */
  readonly doubts: string[] = []
  readonly receipts: (PlainReceipt & { place: string })[] = []
  readonly #records: PlainRecord[] = []
  /** By input: the logs that have a record of it. */
  readonly #logs = new Map<string, Set<string | undefined>>()

  get isEmpty(): boolean {
    return this.#records.length + this.receipts.length === 0
  }

  add(line: LogLine): void {
    for (const entry of entriesOf(line)) {
      if ('record' in entry) this.#records.push(entry.record)
      else if ('receipt' in entry) this.receipts.push({ ...entry.receipt, place: line.place })
      else this.doubts.push(`${line.place} cannot be read: ${entry.unreadable}.`)
    }
  }

  /** Call it once, after the last line. */
  toHistory(path: string): History {
    if (this.#records.length === 0) {
      const why = this.doubts[0] ?? `${path} has no "${INPUT}" record, and no history's header.`
      throw new UsageError(`${why} Give a UTF-8 log as docs/formats.md describes it.`)
    }
    const appends = this.#appends()
    const byInput = new Map<string, (PlainReceipt & { session: string })[]>()
    for (const receipt of this.receipts) {
      const session = this.#logOf(receipt)
      const key = JSON.stringify([session, receipt.inputId])
      if (session !== undefined && !byInput.get(key)?.push({ ...receipt, session }))
        byInput.set(key, [{ ...receipt, session }])
    }
    const calls: HistoryEvent[] = []
    const answers: HistoryEvent[] = []
    for (const { inputId: id, session, status, reason } of [...byInput.values()].flatMap(ownOutcomes)) {
      const call = String(calls.length)
      calls.push({
        type: 'call',
        call,
        input: { id, kind: 'prompt', sender: 'a caller', session, text: '', token: id },
      })
      answers.push({ type: 'receipt', call, receipt: { status: status as 'accepted' | 'queued' | 'rejected', reason } })
    }
    return {
      version: 1,
      traits: { shows: ['client', 'store'], resumes: false },
      events: [...calls, ...appends, ...answers],
    }
  }

  /** A record with no `logId` belongs to the one named log that has its input, if that log did not begin it too. */
  #appends(): HistoryEvent[] {
    const begun = new Set<string>()
    const named = new Map<string, Set<string>>()
    for (const { inputId, logId, type } of this.#records) {
      if (logId !== undefined) named.set(inputId, (named.get(inputId) ?? new Set()).add(logId))
      if (type === INPUT) begun.add(`${logId !== undefined} ${inputId}`)
    }
    return this.#records.flatMap(({ logId: own, ...record }, at): HistoryEvent[] => {
      const { inputId } = record
      const others = [...(named.get(inputId) ?? [])]
      const isStray =
        own === undefined && others.length > 0 && !(begun.has(`true ${inputId}`) && begun.has(`false ${inputId}`))
      if (isStray && others.length > 1)
        this.doubts.push(`Several logs have the input "${inputId}". Give each of its records a "logId".`)
      const logId = isStray ? others[0] : own
      this.#logs.set(inputId, (this.#logs.get(inputId) ?? new Set()).add(logId))
      const append = String(at)
      return [
        { type: 'append', append, host: 1, session: logId ?? MAIN, records: [record] },
        { type: 'commit', append },
      ]
    })
  }

  /** If only the receipt or only the records name a log, the input's id decides. */
  #logOf({ inputId, logId, place }: PlainReceipt & { place: string }): string | undefined {
    const logs = this.#logs.get(inputId) ?? new Set()
    if (logs.has(logId)) return logId ?? MAIN
    if (logs.size === 1 && (logId === undefined || logs.has(undefined))) return [...logs][0] ?? MAIN
    const isAmbiguous = logId === undefined && logs.size > 1
    this.doubts.push(
      isAmbiguous
        ? `${place}: several logs have the input "${inputId}". Give its receipt a "logId".`
        : `${place}: no record matches this receipt for "${inputId}". Give the whole log, with the same ids.`,
    )
    return isAmbiguous ? undefined : (logId ?? MAIN)
  }
}

/** Beside another receipt, a conflict is about another payload under the same id, and no rejection of this one. */
function ownOutcomes<T extends PlainReceipt>(receipts: T[]): T[] {
  const outcomes = receipts.filter(({ status }) => status !== 'conflict' && status !== 'duplicate')
  const own = outcomes.filter(({ reason }) => reason !== 'conflict')
  return own.length > 0 ? own : outcomes
}
