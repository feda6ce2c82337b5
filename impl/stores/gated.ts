import type { Port } from '../../model/contract.ts'
import type { Append, LogStore, Refusal } from './log-store.ts'

export type AppendResult = 'ok' | 'error' | Refusal
export type Appender = (append: Append, then: (result: AppendResult) => void) => void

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
        const refused = order === 'tear' ? 'conflict' : store.append(append)
        port.ask({ type: 'written', write, refused }, (answer) => then(refused ?? (answer === 'ack' ? 'ok' : 'error')))
      },
    )
  }
}
