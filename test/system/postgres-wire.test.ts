import { setImmediate as nextTick } from 'node:timers/promises'
import { execa } from 'execa'
import fc from 'fast-check'
import pg from 'pg'
import postgres from 'postgres'
import { expect, onTestFinished, test } from 'vitest'
import { withoutValues } from '../../engine/services/postgres/statements.ts'
import { postgresFor } from '../../engine/services/postgres/store.ts'
import { networkFor } from '../../engine/targets/network.ts'

const service = await postgresFor(await networkFor(true, undefined))

/** A site's database, with one life on it. */
async function site(state, store = service.storeAt('')) {
  await store.restore(state)
  onTestFinished(() => store.close())
  return life(store)
}

async function life(store) {
  const [commits, problems] = [[], []]
  const observer = { committed: async (commit) => void commits.push(commit), lostTrack: (why) => problems.push(why) }
  const { given, cut } = await store.admit(observer)
  onTestFinished(cut)
  async function connect() {
    const client = new pg.Client(given.postgresUrl).on('error', () => {})
    await client.connect()
    return client
  }
  return { store, commits, problems, cut, connect, url: given.postgresUrl, db: await connect() }
}

const filesOf = (commits) => commits.map(({ change }) => change.file)
const column = async (db, sql) => (await db.query({ text: sql, rowMode: 'array' })).rows.flat()

const SCHEMA = `
  CREATE SCHEMA "Odd one"; CREATE TYPE mood AS ENUM ('a', 'b');
  CREATE TABLE parent (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, t text, gone int, twice text GENERATED ALWAYS AS (t || t) STORED,
    at timestamptz DEFAULT clock_timestamp(), mood mood DEFAULT 'b');
  ALTER TABLE parent DROP gone;
  CREATE TABLE "Odd one".child (parent int REFERENCES parent DEFERRABLE INITIALLY DEFERRED, bytes bytea, list float8[], json json);
  CREATE TABLE audit (id serial, note text) PARTITION BY HASH (id);
  CREATE TABLE audit_all PARTITION OF audit FOR VALUES WITH (MODULUS 1, REMAINDER 0);
  CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN INSERT INTO public.audit (note) VALUES (NEW.t); RETURN NEW; END $$;
  CREATE TRIGGER noting AFTER INSERT ON parent FOR EACH ROW EXECUTE FUNCTION note()`
const EVERYTHING = `SELECT p::text FROM parent p UNION ALL SELECT c::text FROM "Odd one".child c UNION ALL SELECT a::text FROM audit a`

test('the image of each commit restores that very database, with its sequences and triggers', async () => {
  const text = fc.string({ unit: fc.constantFrom(...`a"'\\,(){} \n😀`, 'NULL') })
  const row = fc.tuple(fc.option(text), fc.uint8Array(), fc.array(fc.double()), fc.json())
  await fc.assert(
    fc.asyncProperty(fc.array(row, { minLength: 1, maxLength: 3 }), async (rows) => {
      const { db, commits } = await site()
      await db.query(SCHEMA)
      const seen = [[]]
      for (const [text, bytes, list, json] of rows) {
        await db.query(
          `WITH p AS (INSERT INTO parent (t) VALUES ($1) RETURNING id) INSERT INTO "Odd one".child SELECT id, $2, $3, $4 FROM p`,
          [text, Buffer.from(bytes), list, json],
        )
        seen.push(await column(db, EVERYTHING))
      }
      expect(commits).toHaveLength(seen.length)
      for (const [at, { state }] of commits.entries()) {
        const copy = await site(state)
        expect(await column(copy.db, EVERYTHING)).toEqual(seen[at])
        expect(await column(copy.db, `INSERT INTO parent (t) VALUES ('next') RETURNING id`)).toEqual([at + 1])
        expect(await column(copy.db, 'SELECT count(*)::int FROM audit')).toEqual([at + 1])
        await copy.cut()
        await copy.store.close()
      }
    }),
    { seed: 15, numRuns: 5 },
  )
})

test('only what commits a change is a commit, and it names its tables and inputs', async () => {
  const { db, commits } = await site()
  await db.query('CREATE TABLE a (text text); CREATE TABLE b (id serial, bytes bytea)')
  for (const sql of ['SELECT * FROM a', 'DELETE FROM a', 'BEGIN', 'INSERT INTO b DEFAULT VALUES', 'ROLLBACK', 'BEGIN'])
    await db.query(sql)
  await db.query(`INSERT INTO a VALUES ('[[one]]')`)
  await db.query('INSERT INTO b (bytes) VALUES ($1)', [Buffer.from('[[two]]')])
  expect(filesOf(commits)).toEqual(['postgres:schema'])
  await db.query('COMMIT AND CHAIN')
  expect(commits[1].change).toEqual({ file: 'postgres:a+b', change: 'commit', inputs: ['one', 'two'] })
  await db.query('ROLLBACK')
  await db.query('CREATE INDEX CONCURRENTLY ON a (text)')
  expect(commits).toHaveLength(3)
})

test('pipelines, COPY and psql have their commits too', async () => {
  const { url, commits } = await site()
  const sql = postgres(url, { max: 1 })
  await sql`CREATE TABLE a (n int)`
  await Promise.all([1, 2, 3].map((n) => sql`INSERT INTO a VALUES (${n})`))
  await sql.begin((inside) => [4, 5].map((n) => inside`INSERT INTO a VALUES (${n})`))
  await sql.end()
  await execa('psql', ['-X', url, '-c', 'COPY a FROM STDIN'], { input: '6\n7\n' })
  expect((await execa('psql', ['-XAt', url, '-c', 'COPY a TO STDOUT'])).stdout).toBe('1\n2\n3\n4\n5\n6\n7')
  expect(filesOf(commits)).toEqual(['postgres:schema', ...Array(5).fill('postgres:a')])
})

test('no connection hears of a commit before it is reported', async () => {
  const { db, connect, commits } = await site()
  const listener = await connect()
  await db.query('CREATE TABLE a (n int)')
  await listener.query('LISTEN news')
  const heard = new Promise((resolve) => listener.once('notification', () => resolve(commits.length)))
  await db.query('INSERT INTO a VALUES (1); NOTIFY news')
  expect(await heard).toBe(2)
})

test("a request that waits for a lock holds up no other, and a killed life's locks and transaction end", async () => {
  const { db, connect, cut, store } = await site()
  await db.query('CREATE TABLE a (n int); SELECT pg_advisory_lock(1)')
  const other = await connect()
  const waiting = other.query('SELECT pg_advisory_lock(1)')
  while ((await column(db, 'SELECT 1 FROM pg_locks WHERE NOT granted')).length === 0) await nextTick()
  await db.query('SELECT pg_advisory_unlock(1)')
  await waiting
  await db.query('BEGIN; INSERT INTO a VALUES (1)')
  other.query('SELECT pg_sleep(1000)').catch(() => {})
  await cut()
  const next = await life(store)
  expect(await column(next.db, 'SELECT pg_try_advisory_lock(1), count(*)::int FROM a')).toEqual([true, 0])
})

test('a commit beside a locked table is captured once the lock is gone', async () => {
  const { db, connect, commits, problems } = await site()
  await db.query('CREATE TABLE a (n int); CREATE TABLE b (n int)')
  await db.query('BEGIN; LOCK TABLE a')
  const writing = (await connect()).query('INSERT INTO b VALUES (1)')
  while ((await column(db, 'SELECT * FROM b')).length === 0) await nextTick()
  await Promise.all([db.query('COMMIT'), writing])
  expect([filesOf(commits), problems]).toEqual([['postgres:schema', 'postgres:b'], []])
})

test('a request is known again whatever its values and random names', () => {
  const request = (id, text) =>
    withoutValues(`INSERT INTO s_${id.replaceAll('-', '')} VALUES (${pg.escapeLiteral(text)}, 7)`)
  fc.assert(
    fc.property(
      fc.uuid(),
      fc.string(),
      (id, text) => request(id, text).replace(/\s/g, '') === 'INSERTINTOs_*VALUES(,*)',
    ),
    { seed: 15 },
  )
})

test.each([
  ['lost-answer', /terminated/, 1],
  ['disconnect', /terminated/, 0],
  ['serialization-failure', /could not serialize/, 0],
])('%s gives the client an error, alone or in a transaction', async (fault, error, stored) => {
  for (const before of [[], ['BEGIN', 'INSERT INTO a VALUES (0)']]) {
    const { db, connect, commits, store } = await site()
    await db.query('CREATE TABLE a (n int)')
    async function write() {
      for (const sql of before) await db.query(sql)
      await (before.length > 0 ? db.query('COMMIT') : db.query('INSERT INTO a VALUES ($1)', [0]))
    }
    await write()
    store.beginMove()
    store.obstruct(commits[1].obstacle, fault)
    await expect(write()).rejects.toThrow(error)
    expect(commits[2].change).toMatchObject({ file: 'postgres:a', [stored ? 'unanswered' : 'failed']: true })
    const reader = fault === 'serialization-failure' ? db : await connect()
    expect(await column(reader, 'SELECT count(*)::int FROM a')).toEqual([1 + stored])
  }
})

test('a power loss takes unlogged tables, and the commits since the last that was flushed', async () => {
  const { db, commits } = await site()
  await db.query('CREATE TABLE a (text text); CREATE UNLOGGED TABLE b (text text)')
  const lostAfter = async (sql) => {
    await db.query(sql)
    return commits
      .at(-1)
      .state.afterPowerLoss()
      .unsynced.map(({ lacks, inputs }) => `${lacks} ${inputs}`)
  }
  const insert = (id) => `INSERT INTO a VALUES ('[[${id}]]')`
  expect(await lostAfter(`SET LOCAL synchronous_commit = off; ${insert('x')}`)).toEqual(['synchronous-commit x'])
  expect(await lostAfter(insert('y'))).toEqual([])
  await db.query('SET synchronous_commit TO off')
  expect(await lostAfter(insert('z'))).toEqual(['synchronous-commit z'])
  expect(await lostAfter(`INSERT INTO b VALUES ('')`)).toContain('synchronous-commit z')
  expect(await lostAfter(`RESET ALL; TRUNCATE b; ${insert('v')} -- never SET synchronous_commit = off`)).toEqual([])
  await db.query('BEGIN')
  await db.query('SELECT set_config($1, $2, $3)', ['synchronous_commit', 'off', true])
  expect(await lostAfter(`${insert('w')}; COMMIT`)).toEqual(['synchronous-commit w'])
  await db.query(insert('flushed'))
  expect(await lostAfter(`INSERT INTO b VALUES ('[[u]]')`)).toEqual(['logged-table u'])
})

test('a target gets no other database, and what no image holds is named', async () => {
  const { db, url, problems } = await site()
  await expect(new pg.Client(url.replace(/\w+$/, 'postgres')).connect()).rejects.toThrow('one database')
  await expect(db.query(`/** it's /* x */ */ CREATE DATABASE other -- '`)).rejects.toThrow('one database')
  await expect(db.query({ name: 'drop', text: 'drop database postgres' })).rejects.toThrow('one database')
  expect(await column(db, `SELECT '; drop database x'`)).toEqual(['; drop database x'])
  await db.query('CREATE MATERIALIZED VIEW v AS SELECT 1')
  expect(problems).toEqual([expect.stringContaining('the materialized view v')])
})
