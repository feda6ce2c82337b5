import { EventEmitter, once } from 'node:events'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Context } from '../engine/targets/adapter.ts'
import { notify, rpcOver, spawnRuntime } from '../engine/targets/programs.ts'
import { TOOLS } from '../model/grants.ts'
import { codexConfig, codexProgram } from './codex-config.ts'
import { Questions } from './questions.ts'
import type { Untyped } from './untyped.ts'

const OUTCOMES = { completed: 'completed', interrupted: 'aborted', failed: 'failed' } as const
const ACTIONS = { allow: 'accept', deny: 'decline' } as const

/** What the server's notifications have said of one thread. */
export class Thread {
  /** The turn that started last. */
  lastTurn: string | undefined
  readonly endedTurns = new Set<string>()
  /** By input: the turn that it began. */
  readonly turnOf = new Map<string | undefined, string>()
  resolvedRequests = 0
  readonly questions: Questions
  readonly session: string
  readonly #news = new EventEmitter().setMaxListeners(0)

  constructor(session: string, context: Context) {
    this.session = session
    this.questions = new Questions(session, context, () => this.changed())
  }

  get isRunning(): boolean {
    return this.lastTurn !== undefined && !this.endedTurns.has(this.lastTurn)
  }

  began(inputId: string, turn: string): void {
    if (![...this.turnOf.values()].includes(turn)) this.turnOf.set(inputId, turn)
  }

  changed(): void {
    this.#news.emit('change')
  }

  async until(isDone: () => boolean, signal?: AbortSignal): Promise<void> {
    while (!isDone()) await once(this.#news, 'change', { signal })
  }
}

export interface Codex {
  call(method: string, params: object): Promise<Untyped>
  /** By Codex's id. */
  threads: Map<string, Thread>
}

export async function startCodex(context: Context): Promise<Codex> {
  const { packages, dataDir, modelUrl, defaults, tool, ended } = context
  writeFileSync(join(dataDir, 'config.toml'), codexConfig(modelUrl, defaults.model))
  const server = spawnRuntime(codexProgram(packages), ['app-server'], { CODEX_HOME: dataDir })
  const threads = new Map<string, Thread>()

  async function runTool({ callId, tool: name, arguments: args }: Untyped): Promise<object> {
    const [text, success] = await tool({ id: callId, name, args: JSON.stringify(args) }).then(
      (result) => [result, true],
      (error) => [error.message, false],
    )
    return { contentItems: [{ type: 'inputText', text }], success }
  }

  /** The request does not hold the call's id. The scripted model puts that into the arguments too. */
  async function askApproval({ questions }: Thread, { _meta: { tool_params: args } }: Untyped): Promise<object> {
    const decision = await questions.ask({ id: args.note, name: TOOLS.publish, args: JSON.stringify(args) })
    return { action: decision ? ACTIONS[decision] : 'cancel', content: null, _meta: null }
  }

  function hear(thread: Thread, method: string, { turn, turnId, item }: Untyped): void {
    if (method === 'turn/started') thread.lastTurn = turn.id
    if (method === 'item/started' && item.clientId) thread.began(item.clientId, turnId)
    if (method === 'serverRequest/resolved') thread.resolvedRequests++
    if (method === 'turn/completed') {
      const [inputId] = [...thread.turnOf].find(([, id]) => id === turn.id) ?? []
      thread.questions.withdraw()
      if (inputId) ended(thread.session, inputId, OUTCOMES[turn.status as keyof typeof OUTCOMES])
      thread.endedTurns.add(turn.id)
    }
    thread.changed()
  }

  const call = rpcOver(server, async (method, params: Untyped) => {
    const thread = threads.get(params?.threadId)
    if (method === 'item/tool/call') return runTool(params)
    if (thread && method === 'mcpServer/elicitation/request') return askApproval(thread, params)
    return thread && hear(thread, method, params)
  })
  await call('initialize', {
    clientInfo: { name: 'steerproof', version: '1' },
    capabilities: { experimentalApi: true },
  })
  notify(server, 'initialized', {})
  return { call, threads }
}
