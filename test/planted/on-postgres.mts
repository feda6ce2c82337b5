import pg from 'pg'
import postgres from 'postgres'
import { DESCRIPTION, runtimeOn } from '../../examples/services/agent.mts'
import { SCHEMA, storeOn } from '../../examples/services/postgres.mts'

// The example on Postgres behind a plain adapter, with the driver that DRIVER names, and the fault that PLANT names.

const { DRIVER, PLANT } = process.env

function connect(url) {
  if (DRIVER === 'postgres.js') {
    const sql = postgres(url, { onnotice: () => {} })
    return (text, values) => sql.unsafe(text, values, { prepare: true })
  }
  const options = PLANT === 'asynchronous-commit' ? '-c synchronous_commit=off' : undefined
  const pool = new pg.Pool({ connectionString: url, options })
  return async (text, values) => (await pool.query(text, values)).rows
}

const plants = (query, session, store) => ({
  'two-commits': {
    async takeInbox() {
      const taken = await query('DELETE FROM inbox WHERE session = $1 RETURNING message', [session])
      if (taken.length > 0) await store.append(taken.map(({ message }) => JSON.parse(message)))
      return store.takeInbox()
    },
  },
  'blind-retry': { enqueue: (message) => store.enqueue(message).catch(() => store.enqueue(message)) },
})

export default {
  name: 'planted on Postgres',
  ...DESCRIPTION,
  claims: [...DESCRIPTION.claims, { rule: 'survives-power-loss' }],
  postgres: true,
  async start(context) {
    const query = connect(context.postgresUrl)
    for (const statement of SCHEMA.split(';')) await query(statement, [])
    const stores = new Map()
    function storeOf(session) {
      const store = storeOn(query, session)
      const written = []
      const unawaited = {
        enqueue: async (message) => void written.push(store.enqueue(message)),
        takeInbox: () => Promise.all(written).then(store.takeInbox),
      }
      return { ...store, ...(PLANT === 'unawaited' ? unawaited : plants(query, session, store)[PLANT]) }
    }
    return runtimeOn((session) => stores.get(session) ?? stores.set(session, storeOf(session)).get(session), context)
  },
}
