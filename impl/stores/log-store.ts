import type { Input, LogRecord } from '../../model/vocabulary.ts'

export interface Append {
  session: string
  /** The length that the writer believes the log to have. */
  seq: number
  epoch: number
  records: LogRecord[]
  /** Offers that go away together with this append. */
  consumes: readonly string[]
}

export interface Lease {
  epoch: number
  until: number
}

/** Input that a host which does not own the session leaves for the one that does. */
export interface Offer {
  id: string
  input: Input
}

/** Why a store refuses an append: another host owns the log, or the log is not as long as the writer thinks. */
export type Refusal = 'fenced' | 'conflict'

/** What a medium must keep. The rules of appends and leases are in `LogStore`, once for all media. */
export interface Medium {
  /** Runs `work` so that no other host sees a part of it. */
  atomically<T>(work: () => T): T
  length(session: string): number
  read(session: string): LogRecord[]
  append(session: string, records: readonly LogRecord[]): void
  /** Leaves what a crash in the middle of `append` would leave, on a medium where that is something. */
  tear?(session: string, records: readonly LogRecord[]): void
  lease(session: string): Lease | undefined
  setLease(session: string, lease: Lease): void
  offers(session: string): readonly Offer[]
  setOffers(session: string, offers: readonly Offer[]): void
}

export const LEASE_MS = 30_000

export class LogStore {
  readonly medium: Medium

  constructor(medium: Medium) {
    this.medium = medium
  }

  /** Writes the whole batch or nothing. */
  append({ session, seq, epoch, records, consumes }: Append): Refusal | undefined {
    return this.medium.atomically(() => {
      if (!this.owns(session, epoch)) return 'fenced'
      if (seq !== this.medium.length(session)) return 'conflict'
      this.medium.append(session, records)
      for (const id of consumes) this.dropOffer(session, id)
      return undefined
    })
  }

  /** Takes a lease that has lapsed, or that the caller holds under `held`. The new epoch fences the old owner. */
  acquire(session: string, now: number, held?: number): number | undefined {
    return this.medium.atomically(() => {
      const lease = this.medium.lease(session)
      if (lease && lease.until > now && lease.epoch !== held) return undefined
      const epoch = (lease?.epoch ?? 0) + 1
      this.medium.setLease(session, { epoch, until: now + LEASE_MS })
      return epoch
    })
  }

  renew(session: string, epoch: number, now: number): boolean {
    return this.medium.atomically(() => {
      const owns = this.owns(session, epoch)
      if (owns) this.medium.setLease(session, { epoch, until: now + LEASE_MS })
      return owns
    })
  }

  /** An owner is fenced by the next acquire, not by the end of its lease. */
  owns(session: string, epoch: number): boolean {
    return this.medium.lease(session)?.epoch === epoch
  }

  offer(session: string, offer: Offer): void {
    this.medium.atomically(() => this.medium.setOffers(session, [...this.medium.offers(session), offer]))
  }

  dropOffer(session: string, id: string): void {
    this.medium.atomically(() => {
      const others = this.medium.offers(session).filter((offer) => offer.id !== id)
      this.medium.setOffers(session, others)
    })
  }
}
