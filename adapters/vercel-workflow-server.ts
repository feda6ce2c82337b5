import { EventEmitter, once } from 'node:events'
import { readdirSync, readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { createRequire } from 'node:module'
import type { AddressInfo } from 'node:net'
import { dirname, join } from 'node:path'
import { text } from 'node:stream/consumers'
import type { Context, Packages } from '../engine/targets/adapter.ts'
import { ownModule } from '../engine/targets/own-files.ts'
import { until } from './until.ts'
import type { Untyped } from './untyped.ts'
import { compiled } from './vercel-workflow-build.ts'

export const PACKAGES = ['workflow', '@workflow/world-postgres', '@ai-sdk/workflow', '@ai-sdk/openai-compatible']

/**
 * A job that is locked this long with no delivery here is another process's, or has lost its worker to a closed
 * connection and stays locked for four hours. With neither cause about, the machine is only slow.
 */
const ELSEWHERE_MS = 4000

/** Each process's world has one such connection. */
const WORLDS = `SELECT FROM pg_stat_activity WHERE datname = current_database() AND query = 'LISTEN workflow_event_chunk'`

/** A run's jobs, but for those that have used up their attempts or were locked by an earlier process. */
const JOBS = `SELECT id, locked_at IS NOT NULL AS locked FROM graphile_worker._private_jobs
  WHERE (is_available OR locked_at > $2) AND position($1 IN decode(payload->>'data', 'base64')) > 0 ORDER BY id`

export interface Server {
  sdk: Untyped
  world: Untyped
  /** Resolves when the queue has nothing more to do for the run. */
  rest(runId: string): Promise<void>
}

let sdk: Untyped

async function load(packages: Packages): Promise<Untyped> {
  const versions = PACKAGES.map((name) => packages.find(name).version)
  const source = ownModule('adapters/vercel-workflow-agent').replace(/js$/, 'ts')
  const path = await compiled(source, packages.find('workflow').folder, versions)
  const modules: Untyped = createRequire(path)('node:module')
  const cwd = process.cwd()
  // The queue keeps looking for a crontab in the folder where it was loaded, so that must not be a life's own.
  process.chdir(dirname(path))
  try {
    modules.enableCompileCache?.(dirname(path))
    return createRequire(path)(path)
  } finally {
    modules.flushCompileCache?.()
    process.chdir(cwd)
  }
}

/**
 * The world opens one connection of its own, which only listens, and whose error would end the process. No fault falls
 * on it, so it is cut only when the life is over.
 */
function worldOn(pool: Untyped, onEnd: () => void): Untyped {
  const { prototype } = sdk.pg.Client
  const { connect } = prototype
  prototype.connect = function (): unknown {
    return connect.call(this.on('error', onEnd))
  }
  try {
    return sdk.createWorld({ pool, queueConcurrency: 4 })
  } finally {
    prototype.connect = connect
  }
}

function scriptsIn(folder: string): string[] {
  const names = readdirSync(folder).filter((name) => name.endsWith('.sql'))
  return names.sort().map((name) => readFileSync(join(folder, name), 'utf8'))
}

/** What the world's `bootstrap` command does before a deployment, in one commit. */
async function deploy(pool: Untyped, packages: Packages): Promise<void> {
  if ((await pool.query(`SELECT to_regnamespace('workflow') AS schema`)).rows[0].schema) return
  const ofQueue = scriptsIn(join(packages.find('graphile-worker').folder, 'sql'))
  const scripts = [
    ...scriptsIn(join(packages.find('@workflow/world-postgres').folder, 'src/drizzle/migrations')),
    'CREATE SCHEMA graphile_worker',
    'CREATE TABLE graphile_worker.migrations (id int PRIMARY KEY, breaking boolean)',
    `INSERT INTO graphile_worker.migrations VALUES (${ofQueue.length}, false)`,
    ...ofQueue.map((script) => script.replaceAll(':GRAPHILE_WORKER_SCHEMA', 'graphile_worker')),
  ]
  await pool.query(scripts.join(';\n'))
}

/** Serves the two routes to which the world's queue delivers. The queue itself begins with `world.start`. */
export async function startServer({ packages, postgresUrl }: Context): Promise<Server> {
  sdk ??= await load(packages)
  const pool = new sdk.pg.Pool({ connectionString: postgresUrl, max: 4 })
  let hasLostConnection = false
  function onLost({ message }: Error): void {
    hasLostConnection = true
    console.error(message)
  }
  // The queue has such handlers too, but not on a connection that was made before its start.
  pool.on('connect', (client: EventEmitter) => client.on('error', onLost)).on('error', onLost)
  await deploy(pool, packages)
  const startedAt = (await pool.query('SELECT now()::text')).rows[0].now

  const news = new EventEmitter().setMaxListeners(0)
  const deliveries = new Set<{ body: string }>()
  const server = createServer(async (request, response) => {
    const delivery = { body: await text(request) }
    deliveries.add(delivery)
    const route = request.url?.endsWith('/step') ? sdk.step : sdk.flow
    const headers = request.headers as Record<string, string>
    const answer = await route(new Request(`http://localhost${request.url}`, { method: 'POST', headers, ...delivery }))
    response.writeHead(answer.status).end(await answer.text())
    deliveries.delete(delivery)
    news.emit('event', 'delivered')
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  // With no port, the world would probe for one.
  process.env.PORT = String((server.address() as AddressInfo).port)
  // The world cannot close without its database. As after a crash, nothing that it waits for ever comes.
  const world = worldOn(pool, () => {
    pool.connect = () => new Promise(() => {})
    server.close().closeAllConnections()
  })
  sdk.setWorld(world)

  function rest(runId: string): Promise<void> {
    let last = { jobs: '', since: 0 }
    const isDelivering = (): boolean => [...deliveries].some(({ body }) => body.includes(runId))
    return until(news, /delivered/, async () => {
      const askedAt = performance.now()
      const rows: Untyped[] | undefined = isDelivering() ? undefined : (await pool.query(JOBS, [runId, startedAt])).rows
      const jobs = rows && !isDelivering() && rows.every(({ locked }) => locked) ? JSON.stringify(rows) : ''
      if (jobs !== last.jobs) last = { jobs, since: performance.now() }
      if (jobs === '[]') return true
      if (jobs === '' || askedAt < last.since + ELSEWHERE_MS) return false
      return hasLostConnection || (await pool.query(WORLDS)).rowCount > 1
    })
  }
  return { sdk, world, rest }
}
