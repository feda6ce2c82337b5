import { EventEmitter } from 'node:events'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { type Adapter, accepted, rejected, unknown } from '../engine/targets/adapter.ts'
import type { Grant, Interrupt } from '../model/vocabulary.ts'
import { claimsFrom } from './claims.ts'
import { QUESTION, questionId, registerAgent } from './dbos-agent.ts'
import { until } from './until.ts'
import type { Untyped } from './untyped.ts'

const SDK = '@dbos-inc/dbos-sdk'
const APPLICATION = 'agent'
const QUEUE = 'inputs'

/** DBOS keeps its state in its modules, and cannot shut down without its database. So each start gets a new copy. */
function freshRequire(folder: string): NodeJS.Require {
  const require = createRequire(join(folder, 'package.json'))
  for (const path of Object.keys(require.cache)) if (path.startsWith(folder)) delete require.cache[path]
  return require
}

/** A launch would make this schema in some 200 commits, and each run from the start would repeat them. */
async function deploy(require: NodeJS.Require, systemDatabaseUrl: string): Promise<void> {
  const pool = new (require('pg').Pool)({ connectionString: systemDatabaseUrl })
  if (!(await pool.query(`SELECT to_regnamespace('dbos') AS schema`)).rows[0].schema) {
    const { generateMigrationSQL } = require(`${SDK}/internal/cli/schema`)
    await pool.query(generateMigrationSQL().replaceAll(' CONCURRENTLY', ''))
  }
  // A queue that is registered after the launch is not served for a second.
  const client = await require(SDK).DBOSClient.create({
    systemDatabaseUrl,
    systemDatabasePool: pool,
    applicationName: APPLICATION,
  })
  await client.registerQueue(QUEUE, { partitionConcurrency: 1, minPollingIntervalMs: 150, onConflict: 'never_update' })
  await pool.end()
}

const dbos: Adapter = {
  name: 'DBOS Transact',
  version: { of: [SDK] },
  configuration:
    "steerproof's own agent loop: an input is a workflow with its id, on a queue that runs one per session; model calls and tools are steps, with no retries; approvals by setEvent, send and recv; another payload under a known id is dropped, and counts as not acknowledged; the schema is made in one commit",
  env: { DBOS__CLOUD: 'false' },
  postgres: true,
  traits: {
    kinds: ['prompt', 'followUp', 'cancel', 'resolve'],
    steer: 'none',
    ids: true,
    offers: false,
    interrupts: false,
    approvals: true,
    resumes: true,
    shows: ['client', 'model', 'tool', 'output'],
  },
  claims: claimsFrom({
    'the reference, DBOS.startWorkflow': ['receipt-is-durable', 'failed-write-is-loud', 'accepted-is-not-lost'],
    'the guide "Workflows", "Workflow Guarantees"': [
      'stored-stays-stored',
      'accepted-is-answered',
      'recovery-converges',
      'effects-do-not-repeat',
      'finished-tools-are-kept',
    ],
    'the guide "Workflows", "Workflow IDs and Idempotency"': ['delivered-once'],
    'the guide "Queues & Concurrency", "In-Order Processing"': ['order-is-kept'],
    'the guide "Workflow Management", "Cancelling Workflows"': ['cancelled-stays-cancelled'],
  }),

  async start(context) {
    const { packages, postgresUrl, ended, interrupts } = context
    const require = freshRequire(packages.find(SDK).folder)
    await deploy(require, postgresUrl)
    const { DBOS } = require(SDK)
    // It contacts nothing but its database unless it gets OTLP endpoints or a key for Conductor.
    DBOS.setConfig({
      name: APPLICATION,
      applicationVersion: '1',
      systemDatabaseUrl: postgresUrl,
      systemDatabasePoolSize: 4,
      runMigrations: false,
      enableOTLP: false,
      observabilityQueryTimeoutMs: 0,
      logLevel: 'error',
    })
    const news = new EventEmitter().setMaxListeners(0)
    const onProgress = (): void => void news.emit('event', 'progress')
    const { turn, decide } = registerAgent(DBOS, context, onProgress)
    const grants = new Map<string, Grant>()
    const waits = new Map<string, Promise<void>>()
    const shown = new Set<string>()
    let launched: Promise<void> | undefined

    function showEnd({ workflowID, workflowName, status, input: [{ session, id }], output }: Untyped): void {
      if (workflowName !== 'turn' || shown.size === shown.add(workflowID).size) return
      if (status === 'SUCCESS') ended(session, id, output.outcome, output.messages.at(-1).content)
      else ended(session, id, status === 'CANCELLED' ? 'aborted' : 'failed')
    }

    async function isAtRest(session: string): Promise<boolean> {
      const all: Untyped[] = await DBOS.listWorkflows({ workflow_id_prefix: `${session}/` })
      const unfinished = all.filter(({ status }) => status === 'PENDING' || status === 'ENQUEUED')
      for (const workflow of all) if (!unfinished.includes(workflow)) showEnd(workflow)
      const open: Interrupt[] = []
      if (unfinished.length > 0) {
        if (unfinished.some(({ workflowName }) => workflowName === 'decide')) return false
        const running = unfinished.find(({ status }) => status === 'PENDING')
        const call = running && (await DBOS.getEvent(running.workflowID, QUESTION, 0))
        const id = call && questionId(running.workflowID, call)
        if (!id || all.some(({ input: [input] }) => input.interrupts?.includes(id))) return false
        open.push({ id, kind: 'approval', call })
      }
      interrupts(session, open)
      return true
    }

    return {
      open: (session, grant) => void grants.set(session, grant),
      recover() {
        launched ??= DBOS.launch()
        return launched
      },
      async send(input) {
        const { id, kind, session, target } = input
        if (kind === 'cancel') {
          await DBOS.cancelWorkflow(`${session}/${target}`)
          onProgress()
          const now = await DBOS.getWorkflowStatus(`${session}/${target}`)
          return now?.status === 'CANCELLED' ? accepted : rejected('not_running')
        }
        // A decision must not queue behind the turn that waits for it.
        const [workflow, queuePartitionKey] = kind === 'resolve' ? [decide, `${session}/decisions`] : [turn, session]
        const options = { workflowID: `${session}/${id}`, queueName: QUEUE, enqueueOptions: { queuePartitionKey } }
        const handle = await DBOS.startWorkflow(workflow, options)(input, grants.get(session))
        // For a known id, DBOS returns the first workflow by design. That says nothing of another payload.
        return (await handle.getStatus()).input[0].text === input.text ? accepted : unknown
      },
      idle(session) {
        // Each wait polls, so they take turns.
        const wait = Promise.resolve(waits.get(session)).then(() => until(news, /progress/, () => isAtRest(session)))
        waits.set(session, wait)
        return wait
      },
    }
  },
}

export default dbos
