import pg from 'pg'
import { type Contents, EMPTY_IMAGE, Image, Rows } from './image.ts'
import { CATALOG_MARK, EMPTY_SCHEMA, type Schema, Schemas } from './schema.ts'
import type { Server } from './server.ts'
import { Session } from './session.ts'
import type { Transaction } from './statements.ts'

/** This many wait for another site. To load rows into one takes a fraction of what a new database does. */
const MAX_IDLE = 8

/** A table that the target has locked cannot be read, and the request that would free it waits for the capture. */
const SETTINGS = `SET lock_timeout = '20ms'; SET row_security = off; SET plan_cache_mode = force_generic_plan`

/** The snapshot moves on when any transaction that has written ends. */
const MARKS = `SELECT pg_current_snapshot()::text AS snapshot, ${CATALOG_MARK} AS catalog`

/** A table's rows are sent only if its mark is not the one that is passed. */
function readingOf({ tables, sequences }: Schema): string {
  const ofTables = tables.map(
    ({ name }, at) => `SELECT ${at} AS at, mark,
      CASE WHEN mark IS DISTINCT FROM ($1::text[])[${at + 1}] THEN (SELECT array_agg(ROW(t.*)::text)::text FROM ONLY ${name} t) END AS text
      FROM (SELECT md5(string_agg(ctid::text || xmin::text, '')) AS mark FROM ONLY ${name}) marked`,
  )
  const ofSequences = sequences.map(
    (name) =>
      `SELECT NULL, NULL, format('SELECT setval(%L, %s, %L)', ${pg.escapeLiteral(name)}, last_value, is_called) FROM ${name}`,
  )
  return [
    ...ofTables,
    ...ofSequences,
    'SELECT NULL::int AS at, NULL AS mark, NULL AS text WHERE $1::text[] IS NULL',
  ].join(' UNION ALL ')
}

/** One of our databases, and the image that it was last seen to hold. */
export class Database {
  readonly name: string
  image: Image = EMPTY_IMAGE
  readonly #session: Session
  readonly #schemas: Schemas
  #marks: { snapshot?: string; catalog?: string; tables?: (string | null)[] } = {}

  constructor(name: string, session: Session, schemas: Schemas) {
    this.name = name
    this.#session = session
    this.#schemas = schemas
  }

  /** It must be empty, or have the image's schema. */
  async load(image: Image): Promise<void> {
    const isNew = this.#marks.catalog === undefined
    if (isNew) await this.#session.query(`${image.schema.script}; RESET ALL; ${SETTINGS}`)
    if (image.digest !== this.image.digest) await this.#session.query(image.loading)
    this.image = image.flushed ? new Image(image) : image
    this.#marks = await this.#readMarks()
  }

  /** `sql` is what has been committed since the last capture, if that is known. */
  async capture(commit?: Transaction): Promise<Image> {
    const [before, marks] = [this.image, await this.#readMarks()]
    if (marks.snapshot === this.#marks.snapshot) return before
    const isSame = marks.catalog === this.#marks.catalog
    const schema = isSame ? before.schema : await this.#schemas.of(this.#session, this.name, before.schema, commit?.sql)
    const { tables, ...contents } = await this.#read(schema, (isSame && this.#marks.tables) || [])
    this.#marks = { ...marks, tables }
    const image = new Image(contents)
    const changes = image.changesSince(before)
    // A sequence alone moves in a transaction that is rolled back, too.
    if (schema === before.schema && changes.length === 0) return before
    const isLogged = schema !== before.schema || changes.some(({ table }) => table.isLogged)
    this.image = commit?.isFlushed === false || !isLogged ? new Image(contents, before.flushed ?? before) : image
    return this.image
  }

  /** Whether that backend waits for a lock, a timer or its client. */
  async isWaiting(pid: number): Promise<boolean> {
    const text = `SELECT FROM pg_stat_activity WHERE pid = ${pid} AND wait_event_type IN ('Lock', 'Timeout', 'Client')`
    return (await this.#session.query(text)).length > 0
  }

  async cancel(pid: number): Promise<void> {
    await this.#session.query(
      `SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE pid = ${pid} AND datname = current_database()`,
    )
  }

  /** Resolves when those backends are gone, with all their locks. */
  async terminate(pids: readonly number[]): Promise<void> {
    const text = `SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE pid IN (${pids}) AND datname = current_database()`
    while (pids.length > 0 && (await this.#session.query(text)).length > 0);
  }

  end(): Promise<void> {
    return this.#session.end()
  }

  async #readMarks(): Promise<{ snapshot: string; catalog: string }> {
    const [marks] = await this.#session.query<{ snapshot: string; catalog: string }>({ name: 'marks', text: MARKS })
    return marks as { snapshot: string; catalog: string }
  }

  async #read(schema: Schema, known: readonly (string | null)[]): Promise<Contents & { tables: (string | null)[] }> {
    const query = { name: `rows-${schema.id}`, text: readingOf(schema), values: [known] }
    const found = await this.#session.query<{ at: number | null; mark: string | null; text: string | null }>(query)
    const byTable = schema.tables.map(({ name }, at) => ({ name, ...found.find((row) => row.at === at) }))
    const rows = byTable.flatMap(({ name, mark, text }): [string, Rows][] => {
      const before = this.image.rows.get(name)
      return mark ? [[name, text && text !== before?.text ? new Rows(text) : (before as Rows)]] : []
    })
    const sequences = found.flatMap(({ at, text }) => (at === null && text) || []).sort()
    return { schema, rows: new Map(rows), sequences, tables: byTable.map(({ mark = null }) => mark) }
  }
}

/** The databases of one target. */
export class Databases {
  readonly #server: Server
  readonly #schemas: Schemas
  readonly #idle: Database[] = []

  constructor(server: Server) {
    this.#server = server
    this.#schemas = new Schemas(server)
  }

  /** One that holds this image and nothing else. */
  async take(image: Image): Promise<Database> {
    const at = this.#idle.findLastIndex((idle) => idle.image.schema === image.schema)
    const [idle] = at < 0 ? [] : this.#idle.splice(at, 1)
    const database = idle ?? (await this.#create())
    await database.load(image)
    return database
  }

  /** No one is connected to it, and it has been captured since. */
  async giveBack(database: Database): Promise<void> {
    this.#idle.push(database)
    const isDirty = database.image.schema.unheld !== undefined || database.image.schema === EMPTY_SCHEMA
    const dropped = isDirty ? this.#idle.pop() : this.#idle.length > MAX_IDLE && this.#idle.shift()
    if (dropped) await this.drop(dropped)
  }

  async drop(database: Database): Promise<void> {
    await database.end()
    await this.#server.drop(database.name)
  }

  async #create(): Promise<Database> {
    const name = await this.#server.create()
    return new Database(name, new Session(this.#server.urlOf(name), this.#server.prefix), this.#schemas)
  }
}
