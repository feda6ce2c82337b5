import { EventEmitter } from 'node:events'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { type Adapter, printed, rejected, spawnRuntime, unknown } from '../engine/targets/adapter.ts'
import { ownModule } from '../engine/targets/own-files.ts'
import type { Grant, Input, Receipt, ToolCall } from '../model/vocabulary.ts'
import { claimsFrom } from './claims.ts'
import { askModel } from './model-step.ts'
import { bundleOf } from './temporal-bundle.ts'
import { devServer } from './temporal-server.ts'
import type { Status, Taken } from './temporal-workflow.ts'
import { until } from './until.ts'
import type { Untyped } from './untyped.ts'

const WORKER = '@temporalio/worker'
const taskQueue = 'agent'

/**
 * The server talks to itself in gRPC all the time, so a trace cannot tell which of those messages is a receipt. Its reply
 * over HTTP dates the receipt exactly.
 */
async function update(origin: string, input: Input): Promise<Receipt> {
  const payload = {
    metadata: { encoding: btoa('json/plain') },
    data: Buffer.from(JSON.stringify(input)).toString('base64'),
  }
  const path = `/api/v1/namespaces/default/workflows/${encodeURIComponent(input.session)}/update/take?noPayloadShorthand`
  const response = await fetch(origin + path, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({
      waitPolicy: { lifecycleStage: 'UPDATE_WORKFLOW_EXECUTION_LIFECYCLE_STAGE_ACCEPTED' },
      request: { meta: { updateId: input.id }, input: { args: { payloads: [payload] } } },
    }),
  })
  const { outcome, message }: Untyped = await response.json()
  if (message?.startsWith('workflow not found')) return rejected('no_such_session')
  if (!response.ok) throw new Error(`HTTP ${response.status}: ${message}`)
  // This is a long poll, and it has ended before a worker took the Update. Temporal's own clients poll again too.
  if (!outcome) return update(origin, input)
  if (outcome.failure) return rejected(outcome.failure.message)
  const { token, ...receipt }: Taken = JSON.parse(Buffer.from(outcome.success.payloads[0].data, 'base64').toString())
  return token === input.token ? receipt : unknown
}

const temporal: Adapter = {
  name: 'Temporal',
  version: { of: [WORKER, '@temporalio/client', '@temporalio/workflow'] },
  configuration:
    "steerproof's own agent loop, on the development server with SQLite in WAL mode and no housekeeping: a session is a workflow, and an input is an Update with its id, sent over HTTP; model calls and tools are activities, with a 10 s timeout and 5 attempts; another payload under a known id is dropped, and counts as not acknowledged",
  traits: {
    kinds: ['prompt', 'followUp', 'cancel', 'resolve'],
    steer: 'none',
    ids: true,
    offers: false,
    interrupts: false,
    approvals: true,
    resumes: true,
    strays: true,
    shows: ['client', 'model', 'tool', 'output'],
  },
  // Workflows are promised to recover. `recovery-converges` asks that of the development server's first start too.
  claims: claimsFrom({
    'the guide "Sending Signals, Queries, & Updates", "Sending Updates"': [
      'receipt-is-durable',
      'failed-write-is-loud',
      'accepted-is-not-lost',
    ],
    'the guide "Handling Messages", "Message handler concurrency"': ['order-is-kept'],
    'the guide "Handling Messages", "Ensuring your messages are processed exactly once"': ['delivered-once'],
    'the guide "Workflow Execution", "Durability" and "Reliability"': [
      'stored-stays-stored',
      'conversation-is-kept',
      'accepted-is-answered',
    ],
    'the guide "Activity Definition", "Idempotency"': ['effects-do-not-repeat', 'finished-tools-are-kept'],
  }),

  async start({ packages, dataDir, modelUrl, tool, ended, interrupts }) {
    const modules = join(packages.find(WORKER).folder, '../..')
    const { command, ready, address, httpOrigin } = devServer(modules, dataDir)
    await printed(spawnRuntime(...command), ready)
    const require = createRequire(join(modules, 'index.js'))
    const [sdk, { Client, WorkflowNotFoundError }] = [require(WORKER), require('@temporalio/client')]
    // It exports no metrics or traces unless it is given an address for them. Unless forwarded, its native log goes to stdout.
    sdk.Runtime.install({
      logger: new sdk.DefaultLogger('WARN'),
      telemetryOptions: { logging: { forward: {} } },
      workerHeartbeatInterval: null,
    })
    const connection = await sdk.NativeConnection.connect({ address })
    const news = new EventEmitter().setMaxListeners(0)
    const worker = await sdk.Worker.create({
      connection,
      taskQueue,
      workflowBundle: await bundleOf(ownModule('adapters/temporal-workflow'), sdk, modules),
      activities: {
        askModel: (grant: Grant, conversation: unknown[]) => askModel(modelUrl, grant, conversation),
        runTool: (call: ToolCall, session: string) => tool(call, { session }).catch(String),
      },
      sinks: { news: { rest: { fn: () => void news.emit('event', 'rest') } } },
      // Workflows then run in this thread, and a slow machine is not taken for a deadlock.
      debugMode: true,
      maxConcurrentWorkflowTaskPolls: 2,
      maxConcurrentActivityTaskPolls: 2,
    })
    // If the worker fails, the unhandled rejection ends the process.
    worker.run()
    const { workflow } = new Client({ connection })
    const shown = new Set<string>()

    async function isAtRest(session: string): Promise<boolean> {
      const status: Status | undefined = await workflow
        .getHandle(session)
        .query('status')
        .catch((error: unknown) => {
          if (error instanceof WorkflowNotFoundError) throw error
          // A Query fails while a workflow task is being retried. If that never ends, neither does the wait.
          console.error(error)
        })
      if (!status?.isAtRest) return false
      for (const { id, outcome, output } of status.ends)
        if (shown.size < shown.add(`${session}/${id}`).size) ended(session, id, outcome, output)
      interrupts(session, status.open)
      return true
    }

    return {
      open: (workflowId, grant) =>
        workflow.start('agent', { workflowId, taskQueue, args: [grant], workflowIdConflictPolicy: 'USE_EXISTING' }),
      send: (input) => update(httpOrigin, input),
      idle: (session) => until(news, /rest/, () => isAtRest(session), 1000),
    }
  },
}

export default temporal
