import type { Lease, Offer } from './log-store.ts'

/** What the media in SQL share: a session's lease and offers are JSON, in a table of facts. */
export abstract class SqlMedium {
  protected abstract fact(session: string, name: string): string | undefined
  protected abstract setFact(session: string, name: string, value: string): void

  lease(session: string): Lease | undefined {
    return JSON.parse(this.fact(session, 'lease') ?? 'null') ?? undefined
  }

  setLease(session: string, lease: Lease): void {
    this.setFact(session, 'lease', JSON.stringify(lease))
  }

  offers(session: string): readonly Offer[] {
    return JSON.parse(this.fact(session, 'offers') ?? '[]')
  }

  setOffers(session: string, offers: readonly Offer[]): void {
    this.setFact(session, 'offers', JSON.stringify(offers))
  }
}
