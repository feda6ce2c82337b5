import type { LogRecord } from '../../model/vocabulary.ts'
import type { Variant } from '../design.ts'
import type { Detail, Entry } from '../entry.ts'
import { inputActions } from '../input-actions.ts'

const unwritten = new WeakMap<Entry, LogRecord[]>()

/** The input's own record is written only with the first thing that happens to it. */
const late =
  (action: keyof typeof inputActions) =>
  (entry: Entry, detail: Detail): void => {
    entry.session.writer.staged.records.push(...(unwritten.get(entry) ?? []))
    unwritten.delete(entry)
    inputActions[action](entry, detail)
  }

export const volatileQueue: Variant = {
  says: 'Keeps its queue in memory, and so claims only the core profile.',
  claims: ['core'],
  inputActions: {
    ...inputActions,
    logInput(entry, detail) {
      inputActions.logInput(entry, detail)
      const { state, writer } = entry.session
      if (state.is('running') && entry.input.kind !== 'cancel') unwritten.set(entry, writer.staged.records.splice(-1))
    },
    logRejection: late('logRejection'),
    logApplied: late('logApplied'),
    logJoined: late('logJoined'),
    logSettled: late('logSettled'),
  },
}
