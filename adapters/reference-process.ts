import { join } from 'node:path'
import type Database from 'better-sqlite3'
import type { Adapter, Context } from '../engine/targets/adapter.ts'
import { reference, type Variant } from '../impl/design.ts'
import { filesIn } from '../impl/stores/folder.ts'
import { JsonlMedium } from '../impl/stores/jsonl.ts'
import type { Medium } from '../impl/stores/log-store.ts'
import { PostgresMedium } from '../impl/stores/postgres.ts'
import { SqliteMedium } from '../impl/stores/sqlite.ts'
import { split } from '../impl/variants/two-appends.ts'
import { blockingQuery } from './blocking-postgres.ts'
import { hostOf, REFERENCE_TRAITS } from './reference.ts'

/** The reference in a process of its own, on a real store. */
const on = (name: string, medium: (context: Context) => Medium | Promise<Medium>, variant?: Variant): Adapter => ({
  name: `steerproof reference on ${name}`,
  traits: REFERENCE_TRAITS,
  claims: [{ rule: 'all' }, { rule: 'power-loss' }],
  lockstep: true,
  start: async (context) => hostOf({ ...reference, ...variant }, await medium(context), context.port),
})

function onSqlite(variant?: Variant, pragma?: string): Adapter {
  async function open({ packages, dataDir }: Context): Promise<Medium> {
    const { default: Sqlite } = await packages.load<{ default: typeof Database }>('better-sqlite3')
    const db = new Sqlite(join(dataDir, 'log.sqlite'))
    const medium = new SqliteMedium(db)
    if (pragma) db.pragma(pragma)
    return medium
  }
  return { ...on('better-sqlite3', open, variant), version: { of: ['better-sqlite3'] } }
}

const onPostgres = (variant?: Variant): Adapter => ({
  ...on('Postgres', ({ postgresUrl }) => new PostgresMedium(blockingQuery(postgresUrl)), variant),
  postgres: true,
})

export const sqlite: Adapter = onSqlite()
export const sqliteSplit: Adapter = onSqlite(split)
export const sqliteNormal: Adapter = onSqlite(undefined, 'synchronous = NORMAL')
export const postgres: Adapter = onPostgres()
export const postgresSplit: Adapter = onPostgres(split)
export const jsonl: Adapter = on('JSON lines', ({ dataDir }) => new JsonlMedium(filesIn(dataDir)))
