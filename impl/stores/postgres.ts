import type { LogRecord } from '../../model/vocabulary.ts'
import type { Lease, Medium, Offer } from './log-store.ts'

/** Runs one statement on one connection, and returns the first column of its rows. */
export type Query = (sql: string, ...values: unknown[]) => unknown[]

/** Values are JSON in `text`, because `jsonb` refuses a NUL and a lone surrogate. */
const SCHEMA = `
  CREATE TABLE IF NOT EXISTS records (session text, seq integer, record text NOT NULL, PRIMARY KEY (session, seq));
  CREATE TABLE IF NOT EXISTS facts (session text, name text, value text NOT NULL, PRIMARY KEY (session, name));
  COMMENT ON TABLE records IS 'version 1'`

export class PostgresMedium implements Medium {
  readonly #query: Query
  #isInTransaction = false

  constructor(query: Query) {
    this.#query = query
    if (query(`SELECT to_regclass('facts')`)[0] === null) this.atomically(() => query(SCHEMA))
  }

  atomically<T>(work: () => T): T {
    if (this.#isInTransaction) return work()
    this.#isInTransaction = true
    try {
      // One writer at a time, as in SQLite. The lock ends with the transaction, and so with the connection.
      this.#query('BEGIN; SELECT pg_advisory_xact_lock(1)')
      const result = work()
      this.#query('COMMIT')
      return result
    } catch (error) {
      this.#query('ROLLBACK')
      throw error
    } finally {
      this.#isInTransaction = false
    }
  }

  length(session: string): number {
    return this.#query('SELECT coalesce(max(seq) + 1, 0) FROM records WHERE session = $1', session)[0] as number
  }

  read(session: string): LogRecord[] {
    const rows = this.#query('SELECT record FROM records WHERE session = $1 ORDER BY seq', session)
    return rows.map((row) => JSON.parse(row as string))
  }

  append(session: string, records: readonly LogRecord[]): void {
    this.#query(
      `INSERT INTO records SELECT $1, (SELECT coalesce(max(seq), -1) FROM records WHERE session = $1) + at, record
       FROM unnest($2::text[]) WITH ORDINALITY AS batch (record, at)`,
      session,
      records.map((record) => JSON.stringify(record)),
    )
  }

  lease(session: string): Lease | undefined {
    return this.#get(session, 'lease')
  }

  setLease(session: string, lease: Lease): void {
    this.#set(session, 'lease', lease)
  }

  offers(session: string): readonly Offer[] {
    return this.#get(session, 'offers') ?? []
  }

  setOffers(session: string, offers: readonly Offer[]): void {
    this.#set(session, 'offers', offers)
  }

  #get<T>(session: string, name: string): T | undefined {
    const [value] = this.#query('SELECT value FROM facts WHERE session = $1 AND name = $2', session, name)
    return value === undefined ? undefined : JSON.parse(value as string)
  }

  #set(session: string, name: string, value: unknown): void {
    const sql = 'INSERT INTO facts VALUES ($1, $2, $3) ON CONFLICT (session, name) DO UPDATE SET value = $3'
    this.#query(sql, session, name, JSON.stringify(value))
  }
}
