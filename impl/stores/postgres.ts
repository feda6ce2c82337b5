import type { LogRecord } from '../../model/vocabulary.ts'
import type { Medium } from './log-store.ts'
import { SqlMedium } from './sql.ts'

/** Runs one statement on one connection, and returns the first column of its rows. */
export type Query = (sql: string, ...values: unknown[]) => unknown[]

/** Values are JSON in `text`, because `jsonb` refuses a NUL and a lone surrogate. */
const SCHEMA = `
  CREATE TABLE IF NOT EXISTS records (session text, seq integer, record text NOT NULL, PRIMARY KEY (session, seq));
  CREATE TABLE IF NOT EXISTS facts (session text, name text, value text NOT NULL, PRIMARY KEY (session, name));
  COMMENT ON TABLE records IS 'version 1'`

export class PostgresMedium extends SqlMedium implements Medium {
  readonly #query: Query
  #isInTransaction = false

  constructor(query: Query) {
    super()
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

  protected fact(session: string, name: string): string | undefined {
    return this.#query('SELECT value FROM facts WHERE session = $1 AND name = $2', session, name)[0] as
      | string
      | undefined
  }

  protected setFact(session: string, name: string, value: string): void {
    const sql = 'INSERT INTO facts VALUES ($1, $2, $3) ON CONFLICT (session, name) DO UPDATE SET value = $3'
    this.#query(sql, session, name, value)
  }
}
