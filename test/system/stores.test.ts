import { randomUUID } from 'node:crypto'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { blockingQuery } from '../../adapters/blocking-postgres.ts'
import { server } from '../../engine/services/postgres/server.ts'
import { writeFolder } from '../../engine/storage/folders.ts'
import { PostgresMedium } from '../../impl/stores/postgres.ts'
import { SqliteMedium } from '../../impl/stores/sqlite.ts'
import { ROOT, scratch } from '../helpers.ts'
import { testStore } from '../store-contract.ts'
import { traced } from '../traced.ts'

const SQLITE = join(ROOT, 'runtimes/packages/langgraph/node_modules/better-sqlite3')
const Database = createRequire(import.meta.url)(SQLITE)

describe('the store on SQLite', () =>
  testStore(
    (folder = scratch()) =>
      () =>
        new SqliteMedium(new Database(join(folder, 'log'))),
  ))

describe('the store on Postgres', async () => {
  const postgres = await server()
  const admin = blockingQuery(postgres.url.href)
  testStore((schema = `s${randomUUID().slice(0, 8)}`) => {
    admin(`CREATE SCHEMA ${schema}`)
    return () => new PostgresMedium(blockingQuery(`${postgres.url}&options=-csearch_path=${schema}`))
  })
})

test.each(['WAL', 'DELETE', 'TRUNCATE', 'PERSIST'])('SQLite in %s mode has an image for each commit', (mode) => {
  const script = `const db = require(${JSON.stringify(SQLITE)})('db')
    db.pragma('journal_mode = ${mode}')
    db.exec('CREATE TABLE t (text)')
    for (let row = 0; row < 4; row++) db.prepare('INSERT INTO t VALUES (?)').run('x'.repeat(20000))`
  const { changes } = traced(process.execPath, '-e', script)
  const rows = changes.map(({ after }) => {
    const copy = join(scratch(), 'copy')
    writeFolder(copy, after)
    const db = new Database(join(copy, 'db'))
    const count = db.pragma('table_info(t)').length > 0 ? db.prepare('SELECT count(*) FROM t').pluck().get() : 0
    db.close()
    return count
  })
  expect([...new Set(rows)]).toEqual([0, 1, 2, 3, 4])
  expect(changes.filter(({ change }) => change === 'write')).toEqual([])
})
