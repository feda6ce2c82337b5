import type { LogRecord } from './vocabulary.ts'

export const INPUT = 'harness.input'
export const APPLIED = 'harness.input.applied'
export const JOINED = 'harness.input.joined'
export const REJECTED = 'harness.input.rejected'
export const SETTLED = 'harness.input.settled'
export const REPLY = 'harness.model.reply'
export const RESULT = 'harness.tool.result'

/** The input that a record is about, or else the one whose turn wrote it. */
export const subjectOf = (record: LogRecord): string | undefined => record.inputId ?? record.turn

export const isSameRecord = (a: LogRecord | undefined, b: LogRecord | undefined): boolean =>
  a === b || (a?.type === b?.type && a?.inputId === b?.inputId && JSON.stringify(a) === JSON.stringify(b))
