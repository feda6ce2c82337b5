import type { LogRecord } from './vocabulary.ts'

export const INPUT = 'harness.input'
export const APPLIED = 'harness.input.applied'
export const JOINED = 'harness.input.joined'
export const REJECTED = 'harness.input.rejected'
export const SETTLED = 'harness.input.settled'
export const REPLY = 'harness.model.reply'
export const COMPACTED = 'harness.compacted'
export const RESULT = 'harness.tool.result'

/** The input that a record is about, or else the one whose turn wrote it. */
export const subjectOf = (record: LogRecord): string | undefined => record.inputId ?? record.turn

type Field = keyof LogRecord

const isSameValue = (a: unknown, b: unknown): boolean =>
  a === b || (typeof a === 'object' && JSON.stringify(a) === JSON.stringify(b))

/** Each read of a log compares all of its records, so this makes text of as little as it can. */
export function isSameRecord(a: LogRecord | undefined, b: LogRecord | undefined): boolean {
  if (a === b || !a || !b) return a === b
  for (const field in a) if (!isSameValue(a[field as Field], b[field as Field])) return false
  for (const field in b) if (!(field in a) && b[field as Field] !== undefined) return false
  return true
}
