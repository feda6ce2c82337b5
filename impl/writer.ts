import { isDeepStrictEqual } from 'node:util'
import type { LogRecord } from '../model/vocabulary.ts'
import type { Session } from './session.ts'
import type { AppendResult } from './stores/gated.ts'

export interface Batch {
  records: LogRecord[]
  consumes: string[]
  /** What waits for this batch and all before it. */
  waiters: (() => void)[]
  ignoresFailure: boolean
}

const MAX_TRIES = 2
const emptyBatch = (): Batch => ({ records: [], consumes: [], waiters: [], ignoresFailure: false })

/** Appends one batch at a time, in order. All that the session logs in one step is one batch. */
export class Writer {
  protected readonly session: Session
  protected seq: number
  readonly #queue: Batch[] = []
  #busy = false
  #stopped = false
  staged: Batch = emptyBatch()

  constructor(session: Session, seq: number) {
    this.session = session
    this.seq = seq
  }

  /** Runs `waiter` when all that was logged up to the end of this step is durable; never, if that fails. */
  whenDurable(waiter: () => void): void {
    this.staged.waiters.push(waiter)
  }

  /** Ends the step. */
  flush(): void {
    if (this.staged.records.length > 0 || this.staged.waiters.length > 0) {
      this.#queue.push(this.staged)
      this.staged = emptyBatch()
    }
    const next = this.#queue[0]
    if (this.#busy || this.#stopped || !next) return
    this.#busy = true
    if (next.records.length > 0) this.#send(next, 1)
    else this.#finish(next, 'ok')
  }

  stop(): void {
    this.#stopped = true
  }

  /** An error does not say whether the batch was committed. Only the log does. */
  protected landed(batch: Batch): boolean {
    const log = this.session.store.medium.read(this.session.id)
    return isDeepStrictEqual(log.slice(this.seq, this.seq + batch.records.length), batch.records)
  }

  #send(batch: Batch, tries: number): void {
    const { id, epoch, host } = this.session
    const { records, consumes } = batch
    host.append({ session: id, seq: this.seq, epoch, records, consumes }, (result) => {
      if (this.#stopped) return
      if (result === 'error' && this.landed(batch)) this.#finish(batch, 'ok')
      else if (result === 'error' && tries < MAX_TRIES) this.#send(batch, tries + 1)
      else this.#finish(batch, result)
    })
  }

  #finish(batch: Batch, result: AppendResult): void {
    this.#queue.shift()
    this.#busy = false
    if (result === 'ok') this.seq += batch.records.length
    this.session.step(() => {
      if (result !== 'ok' && !batch.ignoresFailure) this.session.send(result === 'fenced' ? 'FENCED' : 'WRITE_FAILED')
      for (const waiter of batch.waiters) if (!this.#stopped) waiter()
    })
  }
}
