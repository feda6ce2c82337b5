import pg from 'pg'
import { defineAdapter } from 'steerproof'
import { DESCRIPTION, runtimeOn, type Store } from './agent.mts'

export const SCHEMA = `
  CREATE TABLE IF NOT EXISTS inbox (id serial PRIMARY KEY, session text, message text);
  CREATE TABLE IF NOT EXISTS messages (id serial PRIMARY KEY, session text, message text)`

export type Query = (sql: string, values: unknown[]) => Promise<{ message: string }[]>

export const storeOn = (query: Query, session: string): Store => ({
  enqueue: (message) =>
    query('INSERT INTO inbox (session, message) VALUES ($1, $2)', [session, JSON.stringify(message)]),
  async takeInbox() {
    await query(
      `WITH taken AS (DELETE FROM inbox WHERE session = $1 RETURNING *)
       INSERT INTO messages (session, message) SELECT session, message FROM taken ORDER BY id`,
      [session],
    )
    const rows = await query('SELECT message FROM messages WHERE session = $1 ORDER BY id', [session])
    return rows.map(({ message }) => JSON.parse(message))
  },
  append: (messages) =>
    query('INSERT INTO messages (session, message) SELECT $1, unnest($2::text[])', [
      session,
      messages.map((message) => JSON.stringify(message)),
    ]),
})

export default defineAdapter({
  name: 'an agent on Postgres',
  ...DESCRIPTION,
  postgres: true,
  async start(context) {
    const pool = new pg.Pool({ connectionString: context.postgresUrl })
    await pool.query(SCHEMA)
    const query: Query = async (sql, values) => (await pool.query(sql, values)).rows
    return runtimeOn((session) => storeOn(query, session), context)
  },
})
