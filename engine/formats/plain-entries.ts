import * as z from 'zod'
import { APPLIED, INPUT, JOINED, REJECTED, SETTLED } from '../../model/records.ts'
import { Name, Outcome } from '../../model/vocabulary.ts'
import { issueInWords } from './files.ts'
import { jsonIn, type LogLine } from './log-lines.ts'

const MAX_DEPTH = 10
const TYPES = [INPUT, APPLIED, JOINED, REJECTED, SETTLED] as const
const STATUSES = ['accepted', 'queued', 'rejected', 'conflict', 'duplicate'] as const

const Id = z.union([Name, z.int().transform(String)])
const common = { inputId: Id, logId: Id.optional(), reason: z.string().optional().catch(undefined) }
const PlainRecord = z.object({ type: z.enum(TYPES), outcome: Outcome.optional().catch(undefined), ...common })
const PlainReceipt = z.object({ status: z.string().toLowerCase().pipe(z.enum(STATUSES)), ...common })

export type PlainRecord = z.infer<typeof PlainRecord>
export type PlainReceipt = z.infer<typeof PlainReceipt>
export type Entry = { record: PlainRecord } | { receipt: PlainReceipt } | { unreadable: string }

/** What a line has in it if it is, or was, a record or a receipt: as JSON, or as Node or Python print an object. */
const LOOKS_LIKE_RECORD = /["']harness\.inp/
const LOOKS_LIKE_RECEIPT = new RegExp(`["'](inputId|receipt|${STATUSES.join('|')})\\\\?["']`)
/** What a person, a model or a tool has said may quote a record. */
const QUOTING = /^(content|text|args|arguments|output)$/

function read<T>(schema: z.ZodType<T>, value: unknown, what: string, wrap: (value: T) => Entry): Entry {
  const parsed = schema.safeParse(value)
  return parsed.success ? wrap(parsed.data) : { unreadable: `it is not ${what} (${issueInWords(parsed.error)})` }
}

/** Loggers wrap what they are given, as an object or as its text. What a wrapper says of the ids holds inside it. */
function* entriesIn(value: unknown, ids: object, depth: number): Generator<Entry> {
  if (typeof value === 'string' && value.includes('{"')) yield* entriesInText(value, jsonIn(value.trim()), ids, depth)
  if (typeof value !== 'object' || value === null) return
  if (depth > MAX_DEPTH) return void (yield { unreadable: `it nests more than ${MAX_DEPTH} deep` })
  const own: Record<string, unknown> = { ...ids, ...value }
  const { type, status, inputId, logId } = own
  const isOurs = typeof type === 'string' && type.startsWith('harness.') && !type.includes('receipt')
  const isStatus = STATUSES.some((known) => known === String(status).toLowerCase())
  if (TYPES.some((known) => known === type)) yield read(PlainRecord, own, 'a record', (record) => ({ record }))
  else if (!isOurs && status !== undefined && (isStatus || 'inputId' in value || type === 'receipt'))
    yield read(PlainReceipt, own, 'a receipt', (receipt) => ({ receipt }))
  else if (!isOurs) {
    const inner = Object.entries(value).flatMap(([key, each]) =>
      QUOTING.test(key) ? [] : [...entriesIn(each, { inputId, logId }, depth + 1)],
    )
    yield* inner
    if (inner.length === 0 && (type === 'receipt' || 'receipt' in value))
      yield { unreadable: 'it is a receipt with no "inputId" and "status"' }
  }
}

function* entriesInText(text: string, value: unknown, ids: object, depth: number): Generator<Entry> {
  if (value !== undefined) yield* entriesIn(value, ids, depth + 1)
  else if (LOOKS_LIKE_RECORD.test(text) || LOOKS_LIKE_RECEIPT.test(text)) yield { unreadable: 'it is not JSON' }
}

/** The records and receipts in one line. A record that is torn at the end of its log was never committed. */
export function entriesOf({ value, text, isLast }: LogLine): Entry[] {
  const isTornRecord = isLast && value === undefined && LOOKS_LIKE_RECORD.test(text) && !text.endsWith('}')
  return isTornRecord ? [] : [...entriesInText(text, value, {}, 0)]
}
