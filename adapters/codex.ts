import { EventEmitter, once } from 'node:events'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { accepted, defineAdapter, queued, rejected, TOOL_PARAMETERS } from '../engine/targets/adapter.ts'
import { RpcError, rpcOver, spawnRuntime } from '../engine/targets/programs.ts'
import { CODEX_ENV, codexConfig, codexProgram } from './codex-config.ts'
import type { Untyped } from './untyped.ts'

const OUTCOMES = { completed: 'completed', interrupted: 'aborted', failed: 'failed' } as const
const INVALID_REQUEST = -32600
const QUEUE_MS = 400

export default defineAdapter({
  name: 'Codex',
  version: { of: ['@openai/codex'] },
  configuration: 'app-server, dynamic tools, no shell, no retries; a follow-up is thread/queue/add',
  env: CODEX_ENV,
  traits: {
    kinds: ['prompt', 'followUp', 'steer', 'cancel'],
    steer: 'live',
    // `clientUserMessageId` labels a message. Nothing says that it makes a resend the same input.
    ids: false,
    offers: false,
    interrupts: false,
    resumes: false,
    turns: true,
    shows: ['client', 'model', 'tool'],
  },
  claims: ['steer-is-content', 'steer-is-user-message'].map((rule) => ({
    rule,
    source: 'the description of turn/steer, openai/codex pull request 10821',
  })),

  async start({ packages, dataDir, modelUrl, defaults, tool, ended, notes }) {
    writeFileSync(join(dataDir, 'config.toml'), codexConfig(modelUrl, defaults.model))
    const server = spawnRuntime(codexProgram(packages), ['app-server'], { CODEX_HOME: dataDir })
    const news = new EventEmitter().setMaxListeners(0)
    const turns = new Map<string, { id: string; session: string }>()
    const turnOf = new Map<string | undefined, string>()
    const running = new Map<string, string>()
    const over = new Set<string>()
    const call = rpcOver(server, async (method, params: Untyped) => {
      if (method === 'turn/started') {
        running.set(params.threadId, params.turn.id)
        news.emit(params.threadId)
      }
      if (method === 'turn/completed') {
        const input = turns.get(params.turn.id)
        if (input) ended(input.session, input.id, OUTCOMES[params.turn.status as keyof typeof OUTCOMES])
        over.add(params.turn.id)
        news.emit(params.threadId)
      }
      if (method !== 'item/tool/call') return undefined
      const effect = tool({ id: params.callId, name: params.tool, args: JSON.stringify(params.arguments) })
      const [text, success] = await effect.then(
        (result) => [result, true],
        (error) => [error.message, false],
      )
      return { contentItems: [{ type: 'inputText', text }], success }
    })
    await call('initialize', {
      clientInfo: { name: 'steerproof', version: '1' },
      capabilities: { experimentalApi: true },
    })

    return {
      async open(session, { model, role, tools }) {
        const settings = { model, baseInstructions: role, cwd: process.cwd() }
        const threadId = notes.get(session)
        // A thread that was killed before its first write is not on disk.
        const isResumed =
          threadId &&
          (await call('thread/resume', { threadId, ...settings }).catch((error) => {
            if (!/no rollout found|is empty/.test(error.message)) throw error
          }))
        const dynamicTools = tools.map((name) => ({
          type: 'function',
          name,
          description: name,
          inputSchema: TOOL_PARAMETERS,
        }))
        if (!isResumed)
          notes.set(session, (await call<Untyped>('thread/start', { ...settings, dynamicTools })).thread.id)
      },

      async send({ id, kind, session, text, fields, turn, target }) {
        const threadId = notes.get(session) ?? ''
        const message = { threadId, clientUserMessageId: id, input: [{ type: 'text', text }] }
        const asked = { ...fields, baseInstructions: fields?.role }
        const expectedTurnId = (turn ? turnOf.get(turn) : running.get(threadId)) ?? 'none'
        try {
          if (kind === 'followUp') return await call('thread/queue/add', message).then(() => queued)
          if (kind === 'steer') await call('turn/steer', { ...asked, ...message, expectedTurnId })
          else if (kind === 'cancel') await call('turn/interrupt', { threadId, turnId: turnOf.get(target) ?? 'none' })
          else {
            const started: string = (await call<Untyped>('turn/start', message)).turn.id
            if (!turns.has(started)) turns.set(started, { id, session })
            turnOf.set(id, started)
            running.set(threadId, started)
          }
          return accepted
        } catch (error) {
          if (error instanceof RpcError && error.code === INVALID_REQUEST)
            return rejected(error.message.replace(/`.*/, '').trim())
          throw error
        }
      },

      async idle(session) {
        const threadId = notes.get(session) ?? ''
        const isRunning = (): boolean => running.has(threadId) && !over.has(running.get(threadId) ?? '')
        do {
          while (isRunning()) await once(news, threadId)
          // Queued input starts a moment after a turn ends, or stays queued. No event tells of the latter.
          const { data } = await call<Untyped>('thread/queue/list', { threadId })
          if (data.length > 0 && !isRunning())
            await once(news, threadId, { signal: AbortSignal.timeout(QUEUE_MS) }).catch(() => {})
          await call('thread/read', { threadId }).catch(() => {})
        } while (isRunning())
      },
    }
  },
})
