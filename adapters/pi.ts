import { basename, dirname } from 'node:path'
import { accepted, defineAdapter, queued, rejected, unknown } from '../engine/targets/adapter.ts'
import type { Receipt } from '../model/vocabulary.ts'
import { createSession } from './pi-session.ts'
import type { Untyped } from './untyped.ts'

const PACKAGE = '@earendil-works/pi-coding-agent'
const PROMPTING = 'docs/sdk.md, "Prompting"; docs/rpc-commands.md, "prompt"'

interface Open {
  agent: Untyped
  runs: Promise<unknown>[]
  /** The input that started the run. */
  turn?: string
  /** By id: the text of each input that pi has taken, and not yet put into the conversation. */
  waiting: Map<string, string>
  /** The inputs that it has put there in this run. */
  inRun: string[]
}

/** Neither `abort` nor `clearQueue` names an input, so each stands for a cancel only where it can hit no other. */
async function cancel({ agent, turn, waiting }: Open, target: string): Promise<Receipt> {
  if (agent.isStreaming && turn === target) return agent.abort().then(() => accepted)
  if (!waiting.has(target) || waiting.size > 1) return unknown
  const { steering, followUp } = agent.clearQueue()
  if (steering.length + followUp.length === 0) return unknown
  waiting.delete(target)
  return accepted
}

export default defineAdapter({
  name: 'pi',
  version: { of: [PACKAGE] },
  configuration: 'SDK, JSONL session files, no built-in tools, no compaction, no retries',
  env: { PI_OFFLINE: '1', PI_TELEMETRY: '0', PI_SKIP_VERSION_CHECK: '1' },
  traits: {
    kinds: ['prompt', 'followUp', 'steer', 'cancel'],
    steer: 'live',
    fields: true,
    ids: false,
    offers: false,
    interrupts: false,
    resumes: false,
    shows: ['client', 'model', 'tool', 'output'],
  },
  claims: [{ rule: 'rejected-never-runs', source: PROMPTING }],

  async start(context) {
    const { dataDir, showAppends, ended, delivered } = context
    showAppends((path) => (path.startsWith(dataDir) ? basename(dirname(path)) : undefined))
    const pi = await context.packages.load<Untyped>(PACKAGE)
    // On a Node that is too old, npm picks an old release and does not say so.
    if (!pi.ModelRuntime)
      throw new Error(`${PACKAGE} is too old. On Node 22.19 or later, run "npm install --save-dev ${PACKAGE}@latest".`)
    const sessions = new Map<string, Open>()
    return {
      async open(session, grant) {
        const inRun: string[] = []
        const agent = await createSession(pi, context, session, grant)
        const open: Open = { agent, runs: [], waiting: new Map(), inRun }
        sessions.set(session, open)
        agent.subscribe(({ type, message, messages }: Untyped) => {
          const said = type === 'message_end' && message.role === 'user' && message.content[0].text
          const [id] = [...open.waiting].find(([, text]) => text === said) ?? []
          if (id && open.waiting.delete(id) && inRun.push(id)) delivered(session, id)
          if (type !== 'agent_end') return
          const { stopReason, content } = messages.at(-1)
          const outcome = stopReason === 'error' ? 'failed' : stopReason === 'aborted' ? 'aborted' : 'completed'
          for (const input of inRun.splice(0)) ended(session, input, outcome, content[0]?.text)
        })
      },

      send({ id, kind, session, text, fields, target = '' }) {
        const open = sessions.get(session) as Open
        if (kind === 'cancel') return cancel(open, target)
        return new Promise((resolve) => {
          let isTaken = false
          // This is where pi's RPC mode answers. An error before it is a rejection there, too.
          function preflightResult(disposition: string): void {
            isTaken = true
            open.waiting.set(id, text)
            if (disposition === 'started') open.turn = id
            resolve(disposition === 'queued' ? queued : accepted)
          }
          function fail({ message }: Error): void {
            if (open.waiting.delete(id)) open.inRun.push(id)
            if (isTaken) for (const input of open.inRun.splice(0)) ended(session, input, 'failed')
            else resolve(rejected(message))
          }
          const streamingBehavior = kind === 'prompt' ? undefined : kind
          open.runs.push(open.agent.prompt(text, { ...fields, streamingBehavior, preflightResult }).catch(fail))
        })
      },

      async idle(session) {
        const open = sessions.get(session)
        await Promise.all(open?.runs ?? [])
        await open?.agent.waitForIdle()
      },
    }
  },
})
