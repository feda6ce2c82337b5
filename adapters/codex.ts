import { accepted, defineAdapter, queued, rejected, TOOL_PARAMETERS, unknown } from '../engine/targets/adapter.ts'
import { RpcError } from '../engine/targets/programs.ts'
import type { Input, Receipt } from '../model/vocabulary.ts'
import { claimsFrom } from './claims.ts'
import { askingFor, CODEX_ENV } from './codex-config.ts'
import { startCodex, Thread } from './codex-server.ts'
import type { Untyped } from './untyped.ts'

const INVALID_REQUEST = -32600
const QUEUE_MS = 400

export default defineAdapter({
  name: 'Codex',
  version: { of: ['@openai/codex'] },
  configuration:
    'app-server, dynamic tools, an MCP tool that needs approval, no shell, no retries; a follow-up is thread/queue/add',
  env: CODEX_ENV,
  traits: {
    kinds: ['prompt', 'followUp', 'steer', 'cancel', 'resolve'],
    steer: 'live',
    // `clientUserMessageId` labels a message. Nothing says that it makes a resend the same input.
    ids: false,
    offers: false,
    interrupts: false,
    approvals: true,
    resumes: false,
    turns: true,
    shows: ['client', 'model', 'tool'],
  },
  claims: claimsFrom({
    'the description of turn/steer, openai/codex pull request 10821': ['steer-is-content', 'steer-is-user-message'],
  }),

  async start(context) {
    const { notes } = context
    const { call, threads } = await startCodex(context)
    const isUsed = (session: string): boolean => notes.get(`used-${session}`) !== undefined
    const queueOf = async (threadId: string): Promise<Untyped[]> => (await call('thread/queue/list', { threadId })).data

    async function cancel(threadId: string, thread: Thread, { target }: Input): Promise<Receipt> {
      const waiting = (await queueOf(threadId)).find(({ clientUserMessageId }) => clientUserMessageId === target)
      if (waiting) {
        const { deleted } = await call('thread/queue/delete', { threadId, queuedSubmissionId: waiting.id })
        return deleted ? accepted : unknown
      }
      const turnId = thread.turnOf.get(target) ?? 'none'
      await call('turn/interrupt', { threadId, turnId })
      // An interrupt also pauses the queue, by design. A cancel is for one input only.
      if ((await queueOf(threadId)).length > 0) await call('thread/queue/start', { threadId }).catch(console.error)
      return accepted
    }

    async function handOver(threadId: string, thread: Thread, input: Input): Promise<Receipt> {
      const { id, kind, text, fields, turn } = input
      const message = { threadId, clientUserMessageId: id, input: [{ type: 'text', text }] }
      if (kind === 'cancel') return cancel(threadId, thread, input)
      if (kind === 'followUp') return call('thread/queue/add', message).then(() => queued)
      if (kind === 'resolve') {
        const before = thread.resolvedRequests
        thread.questions.resolve(input)
        await thread.until(() => thread.resolvedRequests > before)
      } else if (kind === 'steer') {
        const expectedTurnId = (turn ? thread.turnOf.get(turn) : thread.lastTurn) ?? 'none'
        await call('turn/steer', { ...fields, baseInstructions: fields?.role, ...message, expectedTurnId })
      } else {
        const started: string = (await call('turn/start', message)).turn.id
        thread.began(id, started)
        thread.lastTurn = started
      }
      return accepted
    }

    return {
      async open(session, { model, role, tools, needsApproval = [] }) {
        const config = askingFor(needsApproval, context.mcpUrl)
        const settings = { model, baseInstructions: role, cwd: process.cwd(), config }
        const threadId = notes.get(session)
        if (threadId) {
          threads.set(threadId, new Thread(session, context))
          // Codex stores a thread with its first message. One that has acknowledged none has nothing to lose.
          const isUnstored = ({ message }: Error): boolean =>
            !isUsed(session) && /no rollout found|is empty/.test(message)
          const resumed = call('thread/resume', { threadId, ...settings })
          if (await resumed.catch((error) => (isUnstored(error) ? undefined : Promise.reject(error)))) return
        }
        const dynamicTools = tools
          .filter((name) => !needsApproval.includes(name))
          .map((name) => ({ type: 'function', name, description: name, inputSchema: TOOL_PARAMETERS }))
        const { id } = (await call('thread/start', { ...settings, dynamicTools })).thread
        threads.set(id, new Thread(session, context))
        notes.set(session, id)
      },

      async send(input) {
        const threadId = notes.get(input.session) ?? ''
        try {
          const receipt = await handOver(threadId, threads.get(threadId) as Thread, input)
          if (!isUsed(input.session)) notes.set(`used-${input.session}`, 'yes')
          return receipt
        } catch (error) {
          if (error instanceof RpcError && error.code === INVALID_REQUEST)
            return rejected(error.message.replace(/`.*/, '').trim())
          throw error
        }
      },

      async idle(session) {
        const threadId = notes.get(session) ?? ''
        const thread = threads.get(threadId) as Thread
        const rests = (): boolean => !thread.isRunning || thread.questions.areOpen
        do {
          await thread.until(rests)
          // Queued input starts a moment after a turn ends, or stays queued. No event tells of the latter.
          if ((await queueOf(threadId)).length > 0)
            await thread.until(() => thread.isRunning, AbortSignal.timeout(QUEUE_MS)).catch(() => {})
          await call('thread/read', { threadId }).catch(() => {})
        } while (!rests())
      },
    }
  },
})
