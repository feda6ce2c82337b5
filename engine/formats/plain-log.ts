import * as z from 'zod'
import { UsageError } from '../../model/errors.ts'
import type { History, HistoryEvent } from '../../model/history.ts'
import { APPLIED, INPUT, JOINED, REJECTED, SETTLED } from '../../model/records.ts'
import { Name, Outcome } from '../../model/vocabulary.ts'
import { conform, type JsonLine } from './files.ts'

const log = { logId: Name.default('main') }
const TYPES = [INPUT, APPLIED, JOINED, REJECTED, SETTLED]

const PlainRecord = z
  .object({
    type: Name,
    inputId: Name.optional(),
    reason: z.string().optional().catch(undefined),
    outcome: Outcome.optional().catch(undefined),
  })
  .refine(({ type, inputId }) => inputId !== undefined || !TYPES.includes(type), {
    path: ['inputId'],
    error: 'this record needs one',
  })
const PlainReceipt = z.object({
  inputId: Name,
  status: z.enum(['accepted', 'queued', 'rejected', 'conflict', 'duplicate']),
  reason: z.string().optional(),
  ...log,
})
const Entry = z.object({
  record: z.unknown().optional(),
  type: z.unknown().optional(),
  inputId: z.unknown().optional(),
  status: z.unknown().optional(),
  ...log,
})

/** A log of `harness.input…` records and the receipts that callers got, in any order among each other. */
export async function historyOfLog(lines: AsyncIterable<JsonLine>, path: string): Promise<History> {
  const appends: HistoryEvent[] = []
  const receipts = new Map<string, z.infer<typeof PlainReceipt>[]>()
  for await (const { value, place } of lines) {
    const entry = conform(Entry, value, place, 'a record or a receipt', false)
    const hasOutcome =
      entry.inputId !== undefined && entry.status !== undefined && !TYPES.includes(entry.type as string)
    if (entry.record === undefined && (entry.type === undefined || hasOutcome)) {
      const receipt = conform(PlainReceipt, value, place, 'a receipt', false)
      const key = JSON.stringify([receipt.logId, receipt.inputId])
      if (!receipts.get(key)?.push(receipt)) receipts.set(key, [receipt])
      continue
    }
    const record = conform(PlainRecord, entry.record ?? value, place, 'a log record', false)
    if (!TYPES.includes(record.type)) continue
    const append = String(appends.length)
    appends.push(
      { type: 'append', append, host: 1, session: entry.logId, records: [record] },
      { type: 'commit', append },
    )
  }
  if (appends.length === 0) {
    throw new UsageError(
      `${path} has no "${INPUT}" record, and does not start with a history's header. See docs/formats.md.`,
    )
  }
  const calls: HistoryEvent[] = []
  const answers: HistoryEvent[] = []
  for (const ofOneId of receipts.values()) {
    // Beside another receipt, a conflict is about another payload under the same id, and no rejection of this one.
    const outcomes = ofOneId.filter(({ status }) => status !== 'conflict' && status !== 'duplicate')
    const own = outcomes.some(({ reason }) => reason !== 'conflict')
      ? outcomes.filter(({ reason }) => reason !== 'conflict')
      : outcomes
    for (const { inputId: id, logId: session, status, reason } of own) {
      const call = String(calls.length)
      calls.push({
        type: 'call',
        call,
        input: { id, kind: 'prompt', sender: 'a caller', session, text: '', token: id },
      })
      answers.push({ type: 'receipt', call, receipt: { status: status as 'accepted' | 'queued' | 'rejected', reason } })
    }
  }
  return {
    version: 1,
    traits: { shows: ['client', 'store'], resumes: false },
    events: [...calls, ...appends, ...answers],
  }
}
