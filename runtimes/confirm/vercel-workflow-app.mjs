// Two lives of an application on the Postgres world. The first is killed, and the second also loses a commit's answer.
import { once } from 'node:events'
import { createServer } from 'node:http'
import { createRequire } from 'node:module'
import { text } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'

const [build, workflowId, connectionString, life] = process.argv.slice(2)
const { createWorld, flow, getHookByToken, pg, resumeHook, setWorld, start, step } = createRequire(build)(build)

const server = createServer(async (request, response) => {
  const init = { method: 'POST', headers: request.headers, body: await text(request) }
  const answer = await (request.url.endsWith('/step') ? step : flow)(new Request('http://localhost', init))
  response.writeHead(answer.status).end(await answer.text())
})
await once(server.listen(0, '127.0.0.1'), 'listening')
process.env.WORKFLOW_LOCAL_BASE_URL = `http://127.0.0.1:${server.address().port}`

const handled = []
globalThis.onStep = async (message) => {
  handled.push(message)
  console.log(`handled: ${message}`)
  if (life === 'first' && message === 'allowed') await new Promise(() => {})
}

/** The job whose locking has been committed, and whose worker got a closed connection for an answer. */
let lostJob
let losesAnswer = false
const pool = new pg.Pool({ connectionString })
pool.on('connect', (client) => {
  const query = client.query.bind(client)
  client.query = (config, values, callback) => {
    const isCompletion = config.text?.includes('into "workflow"."workflow_events"') && values.includes('step_completed')
    if (life === 'first' && isCompletion) process.kill(process.pid, 'SIGKILL')
    if (!config.name?.startsWith('get_job')) return query(config, values, callback)
    return query(config).then((result) => {
      if (!losesAnswer || result.rowCount === 0) return result
      losesAnswer = false
      lostJob = result.rows[0].id
      throw new Error('Connection terminated unexpectedly')
    })
  }
})

async function waitFor(test) {
  while (!(await test())) await sleep(50)
}

const jobs = async () => (await pool.query('SELECT id, locked_at FROM graphile_worker.jobs')).rows
const ofDeadProcess = (await jobs()).flatMap(({ id, locked_at }) => (locked_at ? id : []))
const rest = () => waitFor(async () => (await jobs()).every(({ id }) => ofDeadProcess.includes(id) || id === lostJob))

async function open(token) {
  await start({ workflowId }, [token])
  await rest()
}

const world = createWorld({ pool })
setWorld(world)
await world.start()
if (life === 'first') {
  await open('approval')
  await open('torn')
  await resumeHook('approval', 'allowed')
  await waitFor(() => handled.includes('allowed'))
  await resumeHook('torn', 'first')
} else {
  await rest()
  await resumeHook('torn', 'later')
  await rest()
  const { runId } = await getHookByToken('torn')
  const [{ status }] = (await world.steps.list({ runId })).data
  console.log(`after the kill: the run is ${(await world.runs.get(runId)).status}, its step ${status}`)

  await open('locked')
  losesAnswer = true
  await resumeHook('locked', 'unheard')
  await waitFor(() => lostJob)
  // The queue has gone on when a later run has done its work.
  await open('other')
  await resumeHook('other', 'heard')
  await rest()
  console.log(
    `after a lost answer: locked is ${(await jobs()).some(({ id, locked_at }) => id === lostJob && locked_at)}`,
  )
  process.exit()
}
