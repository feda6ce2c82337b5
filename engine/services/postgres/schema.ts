import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { TargetError } from '../../../model/errors.ts'
import type { Server } from './server.ts'
import type { Session } from './session.ts'

export interface Table {
  /** Quoted, with its schema. */
  name: string
  /** For people. */
  label: string
  /** Without the generated ones. */
  columns: string[]
  isLogged: boolean
  /** The statements that switch each of its triggers off and on again. */
  triggers: [off: string, on: string][]
}

/** All of a database but its rows. Equal ones are one object. */
export interface Schema {
  id: number
  script: string
  tables: readonly Table[]
  sequences: readonly string[]
  /** What it has that no image holds. */
  unheld: string | undefined
}

export const EMPTY_SCHEMA: Schema = { id: 0, script: '', tables: [], sequences: [], unheld: undefined }

export const LOCK_NOT_AVAILABLE = '55P03'

/** Postgres numbers its own objects below this. */
const FIRST_USER_OID = 16_384

/** Each catalog that DDL writes to, with its indexed column. */
const CATALOGS = `namespace.oid class.oid attribute.attrelid attrdef.oid index.indexrelid constraint.oid trigger.oid proc.oid
  type.oid enum.oid policy.oid rewrite.oid extension.oid sequence.seqrelid description.objoid largeobject_metadata.oid`

/** It changes with any DDL, because each row of a catalog bears the transaction that wrote it. */
export const CATALOG_MARK: string = `concat_ws(' ', ${CATALOGS.split(/\s+/)
  .map((each) => each.split('.'))
  .map(
    ([catalog, key]) =>
      `(SELECT count(*) || ':' || coalesce(sum(xmin::text::int8), 0) FROM pg_${catalog} WHERE ${key} >= ${FIRST_USER_OID})`,
  )
  .join(', ')})`

const RELATIONS = `
  SELECT format('%I.%I', nspname, relname) AS name, relname::text AS label, relkind::text AS kind,
    relpersistence = 'p' AS "isLogged",
    ARRAY(SELECT quote_ident(attname) FROM pg_attribute
      WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped AND attgenerated = '' ORDER BY attnum) AS columns,
    ARRAY(SELECT ARRAY[format('DISABLE TRIGGER %I', tgname),
        format('ENABLE %s TRIGGER %I', CASE tgenabled WHEN 'A' THEN 'ALWAYS' END, tgname)]
      FROM pg_trigger WHERE tgrelid = c.oid AND NOT tgisinternal AND tgenabled IN ('O', 'A') ORDER BY tgname) AS triggers,
    EXISTS (SELECT FROM pg_largeobject_metadata) AS "hasLargeObjects"
  FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
  WHERE c.oid >= ${FIRST_USER_OID} AND relkind IN ('r', 'S', 'm', 'f') AND relpersistence <> 't' ORDER BY 1`

type Relation = Table & { kind: string; hasLargeObjects: boolean }

function unheldIn(relations: readonly Relation[]): string | undefined {
  const other = relations.find(({ kind }) => kind === 'm' || kind === 'f')
  if (other) return `${other.kind === 'm' ? 'the materialized view' : 'the foreign table'} ${other.label}`
  return relations[0]?.hasLargeObjects ? 'large objects' : undefined
}

/** The schemas that one target has had. */
export class Schemas {
  readonly #server: Server
  readonly #byScript = new Map<string, Schema>()
  /** Each run from the start repeats its migrations, and pg_dump takes longer than most of them. */
  readonly #byCause = new Map<string, Schema>()

  constructor(server: Server) {
    this.#server = server
  }

  /** The schema of that database now. With `sql`, it is known to be what that made of the one `before`. */
  async of(session: Session, database: string, before: Schema, sql?: string): Promise<Schema> {
    const relations = await session.query<Relation>(RELATIONS)
    const cause = JSON.stringify([before.id, sql, relations])
    const known = this.#byCause.get(cause)
    if (known) return known
    const script = await this.#dump(database)
    const unheld = unheldIn(relations)
    const schema = this.#byScript.get(script + unheld) ?? {
      id: this.#byScript.size + 1,
      script,
      tables: relations.filter(({ kind }) => kind === 'r'),
      sequences: relations.filter(({ kind }) => kind === 'S').map(({ name }) => name),
      unheld,
    }
    this.#byScript.set(script + unheld, schema)
    if (sql !== undefined) this.#byCause.set(cause, schema)
    return schema
  }

  async #dump(database: string): Promise<string> {
    const { command, env } = this.#server.client('pg_dump', this.#server.urlOf(database))
    const [file = '', ...args] = [...command, '--schema-only', '--lock-wait-timeout=1s']
    const { stdout } = await promisify(execFile)(file, args, { env, maxBuffer: 2 ** 28 }).catch(({ stderr }) => {
      const advice = /version mismatch/.test(stderr) ? 'Install one that is as new as the server. ' : ''
      const error = new TargetError(`pg_dump failed. ${advice}${stderr?.trim().replaceAll('\n', ' ')}`)
      throw Object.assign(error, { code: /LOCK TABLE/.test(stderr) ? LOCK_NOT_AVAILABLE : undefined })
    })
    // Only psql knows the first, and a pg_dump that is newer than the server can set what the server does not have.
    return stdout.replace(/^(\\(un)?restrict .*|SET transaction_timeout = 0;)$/gm, '')
  }
}
