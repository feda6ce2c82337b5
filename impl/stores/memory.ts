import type { Disk } from '../../model/disk.ts'
import type { LogRecord } from '../../model/vocabulary.ts'
import type { Lease, Medium, Offer } from './log-store.ts'

/** The newest batch, linked to those before it, so that copies of a disk share their past. */
interface Batch {
  records: readonly LogRecord[]
  length: number
  previous: Batch | undefined
}

interface Stored {
  last: Batch | undefined
  lease: Lease | undefined
  offers: readonly Offer[]
}

const EMPTY: Stored = { last: undefined, lease: undefined, offers: [] }

export class MemoryMedium implements Medium {
  protected readonly disk: Disk

  constructor(disk: Disk) {
    this.disk = disk
  }

  #stored(session: string): Stored {
    return this.disk.get<Stored>(session) ?? EMPTY
  }

  atomically<T>(work: () => T): T {
    return work()
  }

  length(session: string): number {
    return this.#stored(session).last?.length ?? 0
  }

  read(session: string): LogRecord[] {
    const log = new Array<LogRecord>(this.length(session))
    for (let batch = this.#stored(session).last; batch; batch = batch.previous) {
      let at = batch.length - batch.records.length
      for (const record of batch.records) log[at++] = record
    }
    return log
  }

  append(session: string, records: readonly LogRecord[]): void {
    const { last, lease, offers } = this.#stored(session)
    const length = (last?.length ?? 0) + records.length
    this.disk.set<Stored>(session, { last: { records, length, previous: last }, lease, offers })
  }

  lease(session: string): Lease | undefined {
    return this.#stored(session).lease
  }

  setLease(session: string, lease: Lease): void {
    const { last, offers } = this.#stored(session)
    this.disk.set<Stored>(session, { last, lease, offers })
  }

  offers(session: string): readonly Offer[] {
    return this.#stored(session).offers
  }

  setOffers(session: string, offers: readonly Offer[]): void {
    const { last, lease } = this.#stored(session)
    this.disk.set<Stored>(session, { last, lease, offers })
  }
}
