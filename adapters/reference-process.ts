import { join } from 'node:path'
import type Database from 'better-sqlite3'
import type { Adapter, Context } from '../engine/targets/adapter.ts'
import { reference, type Variant } from '../impl/design.ts'
import { filesIn } from '../impl/stores/folder.ts'
import { JsonlMedium } from '../impl/stores/jsonl.ts'
import type { Medium } from '../impl/stores/log-store.ts'
import { SqliteMedium } from '../impl/stores/sqlite.ts'
import { split } from '../impl/variants/two-appends.ts'
import { hostOf, REFERENCE_TRAITS } from './reference.ts'

async function sqliteIn({ packages, dataDir }: Context): Promise<Medium> {
  const { default: Sqlite } = await packages.load<{ default: typeof Database }>('better-sqlite3')
  return new SqliteMedium(new Sqlite(join(dataDir, 'log.sqlite')))
}

/** The reference in a process of its own, on a real store. */
const on = (name: string, medium: (context: Context) => Medium | Promise<Medium>, variant?: Variant): Adapter => ({
  name: `steerproof reference on ${name}`,
  ...(name === 'better-sqlite3' && { version: { of: [name] } }),
  traits: REFERENCE_TRAITS,
  claims: [{ rule: 'all' }],
  lockstep: true,
  start: async (context) => hostOf({ ...reference, ...variant }, await medium(context), context.port),
})

export const sqlite: Adapter = on('better-sqlite3', sqliteIn)
export const sqliteSplit: Adapter = on('better-sqlite3', sqliteIn, split)
export const jsonl: Adapter = on('JSON lines', ({ dataDir }) => new JsonlMedium(filesIn(dataDir)))
