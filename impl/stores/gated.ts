import type { Port } from '../../model/contract.ts'
import type { Append, LogStore, Refusal } from './log-store.ts'

export type AppendResult = 'ok' | 'error' | Refusal
export type Appender = (append: Append, then: (result: AppendResult) => void) => void

/** A real medium throws when its disk is full. */
function tryAppend(store: LogStore, append: Append): Refusal | 'error' | undefined {
  try {
    return store.append(append)
  } catch (error) {
    if (error instanceof Error && 'code' in error) return 'error'
    throw error
  }
}

/** Appends that wait for the world twice: before the commit, and between the commit and its acknowledgement. */
export function gated(store: LogStore, port: Port): Appender {
  const { medium } = store
  let writes = 0
  return (append, then) => {
    const write = ++writes
    port.ask(
      { type: 'write', write, session: append.session, records: append.records, canTear: medium.tear !== undefined },
      (order) => {
        if (order === 'fail') return then('error')
        if (order === 'tear') medium.tear?.(append.session, append.records)
        const refused = order === 'tear' ? 'conflict' : tryAppend(store, append)
        port.ask({ type: 'written', write, refused }, (answer) => then(refused ?? (answer === 'ack' ? 'ok' : 'error')))
      },
    )
  }
}
