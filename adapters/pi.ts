import { basename, dirname } from 'node:path'
import { accepted, defineAdapter, queued, rejected } from '../engine/targets/adapter.ts'
import { createSession } from './pi-session.ts'
import type { Untyped } from './untyped.ts'

const PACKAGE = '@mariozechner/pi-coding-agent'
const QUEUEING = 'docs/sdk.md, "Prompting and Message Queueing"'

interface Open {
  agent: Untyped
  runs: Promise<unknown>[]
  /** The input that started the run. */
  turn?: string
  /** By id: the text of each input that pi has taken, and not yet put into the conversation. */
  waiting: Map<string, string>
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
  claims: [{ rule: 'rejected-never-runs', source: QUEUEING }],

  async start(context) {
    const { dataDir, showAppends, ended, delivered } = context
    showAppends((path) => (path.startsWith(dataDir) ? basename(dirname(path)) : undefined))
    const pi = await context.packages.load<Untyped>(PACKAGE)
    const sessions = new Map<string, Open>()
    return {
      async open(session, grant) {
        const open: Open = { agent: await createSession(pi, context, session, grant), runs: [], waiting: new Map() }
        const inRun: string[] = []
        sessions.set(session, open)
        open.agent.subscribe(({ type, message, messages }: Untyped) => {
          const said = type === 'message_end' && message.role === 'user' && message.content[0].text
          const [id] = [...open.waiting].find(([, text]) => text === said) ?? []
          if (id && open.waiting.delete(id) && inRun.push(id)) delivered(session, id)
          if (type !== 'agent_end') return
          const { stopReason, content } = messages.at(-1)
          const outcome = stopReason === 'error' ? 'failed' : stopReason === 'aborted' ? 'aborted' : 'completed'
          for (const input of inRun.splice(0)) ended(session, input, outcome, content[0]?.text)
        })
      },

      send({ id, kind, session, text, fields, target }) {
        const open = sessions.get(session) as Open
        const { agent } = open
        const isBusy = agent.isStreaming
        // `abort` names no turn, so it only stands for a cancel of the one that runs.
        if (kind === 'cancel' && !(isBusy && open.turn === target)) return { status: 'unknown' }
        if (kind === 'cancel') return agent.abort().then(() => accepted)
        return new Promise((resolve) => {
          const preflightResult = (isTaken: boolean): void => {
            if (isTaken) open.waiting.set(id, text)
            if (isTaken && !isBusy) open.turn = id
            resolve(isTaken ? (isBusy ? queued : accepted) : rejected('preflight'))
          }
          const streamingBehavior = kind === 'prompt' ? undefined : kind
          open.runs.push(agent.prompt(text, { ...fields, streamingBehavior, preflightResult }).catch(() => {}))
        })
      },

      async idle(session) {
        await Promise.all(sessions.get(session)?.runs ?? [])
        // pi saves messages from a chain of promises that ends a little after the run.
        await new Promise(setImmediate)
      },
    }
  },
})
