import type { Database } from 'better-sqlite3'
import type { LogRecord } from '../../model/vocabulary.ts'
import type { Medium } from './log-store.ts'
import { SqlMedium } from './sql.ts'

const SCHEMA = `
  CREATE TABLE IF NOT EXISTS records (session TEXT, seq INTEGER, record TEXT NOT NULL, PRIMARY KEY (session, seq)) WITHOUT ROWID;
  CREATE TABLE IF NOT EXISTS facts (session TEXT, name TEXT, value TEXT NOT NULL, PRIMARY KEY (session, name)) WITHOUT ROWID;
  PRAGMA user_version = 1`

export class SqliteMedium extends SqlMedium implements Medium {
  readonly #db: Database

  constructor(db: Database) {
    super()
    this.#db = db
    db.pragma('journal_mode = WAL')
    // Below this, a power loss can take commits that were acknowledged.
    db.pragma('synchronous = FULL')
    db.exec(SCHEMA)
  }

  atomically<T>(work: () => T): T {
    return this.#db.transaction(work).immediate()
  }

  length(session: string): number {
    return this.#db
      .prepare('SELECT coalesce(max(seq) + 1, 0) FROM records WHERE session = ?')
      .pluck()
      .get(session) as number
  }

  read(session: string): LogRecord[] {
    const rows = this.#db.prepare('SELECT record FROM records WHERE session = ? ORDER BY seq').pluck().all(session)
    return rows.map((row) => JSON.parse(row as string))
  }

  append(session: string, records: readonly LogRecord[]): void {
    const insert = this.#db.prepare('INSERT INTO records VALUES (?, ?, ?)')
    let seq = this.length(session)
    for (const record of records) insert.run(session, seq++, JSON.stringify(record))
  }

  protected fact(session: string, name: string): string | undefined {
    const select = this.#db.prepare('SELECT value FROM facts WHERE session = ? AND name = ?').pluck()
    return select.get(session, name) as string | undefined
  }

  protected setFact(session: string, name: string, value: string): void {
    this.#db.prepare('INSERT OR REPLACE INTO facts VALUES (?, ?, ?)').run(session, name, value)
  }
}
