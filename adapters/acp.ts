import { EventEmitter, once } from 'node:events'
import { type Adapter, accepted, type Context, type Runtime, unknown } from '../engine/targets/adapter.ts'
import type { AcpLaunch } from '../engine/targets/kinds.ts'
import { notify, RpcError, rpcOver, spawnRuntime } from '../engine/targets/programs.ts'
import { TOOLS } from '../model/grants.ts'
import type { Decision, Input, Outcome, Receipt } from '../model/vocabulary.ts'
import { type CallReport, labelOf, mcpServerFor, ourToolIn, shownCall } from './acp-calls.ts'
import { claimsFrom } from './claims.ts'
import { Questions } from './questions.ts'
import type { Untyped } from './untyped.ts'

const VERSION = 1
const METHOD_NOT_FOUND = -32601
/** How long after a question its call's arguments may come. */
const ARGUMENTS_MS = 10_000
/** By stop reason. After a refusal, the agent is to leave the prompt out of the conversation. */
const OUTCOMES: Readonly<Record<string, Outcome>> = {
  end_turn: 'completed',
  max_tokens: 'completed',
  max_turn_requests: 'completed',
  cancelled: 'aborted',
  refusal: 'failed',
}

const SPEC = `Agent Client Protocol ${VERSION}`
const CLAIMS = claimsFrom({
  [`${SPEC}, Session Setup, first paragraph`]: ['right-target'],
  [`${SPEC}, Session Setup, Loading Sessions`]: ['receipt-is-durable', 'conversation-is-kept', 'recovery-converges'],
})
const APPROVAL_CLAIMS = claimsFrom({
  [`${SPEC}, Schema, PermissionOptionKind`]: ['denied-never-runs', 'approval-is-exact'],
})

/** The clients of Anthropic and Google add the API's version to the path themselves. */
function variablesFor({ modelUrl, dataDir }: Context): Record<string, string> {
  const root = modelUrl.replace(/\/v1$/, '')
  return {
    STEERPROOF_MODEL_URL: modelUrl,
    STEERPROOF_DATA_DIR: dataDir,
    OPENAI_BASE_URL: modelUrl,
    ANTHROPIC_BASE_URL: root,
    GOOGLE_GEMINI_BASE_URL: root,
    OPENAI_API_KEY: 'none',
    ANTHROPIC_API_KEY: 'none',
    GEMINI_API_KEY: 'none',
  }
}

interface Session {
  name: string
  /** The agent's id for it. */
  sessionId: string
  /** `outcome` is set when it ends, unless it ends in an error. */
  turn?: { input: string; isCancelled?: boolean; outcome?: Outcome | undefined } | undefined
  questions: Questions
}

/** Never an "always", which would answer later questions too. With no option to take, the request is cancelled. */
function outcomeFor(decision: Decision | undefined, options: { kind: string; optionId: string }[]): object {
  const wanted = decision && { allow: 'allow_once', deny: 'reject_once' }[decision]
  const optionId = options.find(({ kind }) => kind === wanted)?.optionId
  return { outcome: optionId === undefined ? { outcome: 'cancelled' } : { outcome: 'selected', optionId } }
}

async function start({ command, folder, approvals }: AcpLaunch, context: Context): Promise<Runtime> {
  const { notes, ended } = context
  // The shell must outlast a SIGTERM, or the agent's shutdown would be cut short.
  const script = 'trap : TERM; cd "$1" && eval "set --; $2"'
  const agent = spawnRuntime('sh', ['-c', script, 'sh', folder, command], variablesFor(context))
  const sessions = new Map<string, Session>()
  const reports = new Map<string, CallReport[]>()
  const news = new EventEmitter().setMaxListeners(0)

  async function until(isDone: () => unknown, signal?: AbortSignal): Promise<void> {
    while (!isDone()) await once(news, 'change', { signal })
  }

  function report(sessionId: string, latest: CallReport): CallReport[] {
    const key = `${sessionId} ${latest.toolCallId}`
    const all = reports.get(key) ?? []
    all.push(latest)
    reports.set(key, all)
    news.emit('change')
    return all
  }

  async function decide(sessionId: string, call: CallReport[]): Promise<Decision | undefined> {
    const session = [...sessions.values()].find((each) => each.sessionId === sessionId)
    const tool = ourToolIn(call)
    if (session?.turn?.isCancelled) return undefined
    if (!session || !tool) {
      console.error(`steerproof denied "${labelOf(call)}", which it does not know as a call of its own tools.`)
      return 'deny'
    }
    if (!approvals || tool !== TOOLS.publish) return 'allow'
    const { turn } = session
    const isMoot = (): boolean => session.turn !== turn || turn?.isCancelled === true
    await until(() => shownCall(tool, call) || isMoot(), AbortSignal.timeout(ARGUMENTS_MS)).catch(() => {})
    if (isMoot()) return undefined
    const shown = shownCall(tool, call)
    if (!shown)
      throw new Error(`the agent asks about "${tool}" and does not show its arguments. Leave out --acp-approvals`)
    return session.questions.ask(shown)
  }

  const rpc = rpcOver(agent, async (method, params: Untyped) => {
    if (method === 'session/request_permission')
      return outcomeFor(await decide(params.sessionId, report(params.sessionId, params.toolCall)), params.options)
    if (method !== 'session/update')
      throw Object.assign(new RpcError(`no method ${method}`), { code: METHOD_NOT_FOUND })
    if (params.update.toolCallId) report(params.sessionId, params.update)
    return undefined
  })
  const call = (method: string, params: object): Promise<Untyped> =>
    rpc(method, params).catch(({ message, data }) => {
      throw new Error(`the agent answered ${method} with "${message}"${data ? ` ${JSON.stringify(data)}` : ''}`)
    })

  const { protocolVersion, agentCapabilities: can } = await call('initialize', {
    protocolVersion: VERSION,
    clientCapabilities: {},
    clientInfo: { name: 'steerproof', version: '1' },
  })
  if (protocolVersion !== VERSION)
    throw new Error(`the agent speaks version ${protocolVersion} of the protocol, and steerproof speaks ${VERSION}`)
  if (!can?.loadSession && !can?.sessionCapabilities?.resume)
    throw new Error('the agent offers neither session/load nor session/resume, so no session can outlive a crash')
  const setup = { cwd: process.cwd(), mcpServers: [mcpServerFor(context.mcpUrl, can.mcpCapabilities?.http === true)] }

  /** The end of the turn is the only acknowledgement. A turn that stops to ask has promised nothing so far. */
  function prompt(session: Session, { id, text }: Input): Promise<Receipt> {
    if (session.turn) throw new Error('not sent: the protocol has no prompt during a turn')
    const turn: Session['turn'] = { input: id }
    session.turn = turn
    const end = call('session/prompt', { sessionId: session.sessionId, prompt: [{ type: 'text', text }] })
      .then(({ stopReason }) => {
        turn.outcome = OUTCOMES[stopReason]
        if (!turn.outcome) throw new Error(`the agent ended a turn with the unknown stop reason "${stopReason}"`)
        return turn.outcome === 'completed' ? accepted : unknown
      })
      .finally(() => {
        session.turn = undefined
        session.questions.withdraw()
        ended(session.name, id, turn.outcome ?? 'failed')
        news.emit('change')
      })
    return Promise.race([end, until(() => session.questions.areOpen).then(() => unknown)])
  }

  /** A cancel gets no answer of its own. The turn's stop reason confirms it. */
  async function cancel(session: Session, { target }: Input): Promise<Receipt> {
    const { turn, sessionId } = session
    if (!turn || turn.input !== target) throw new Error('not sent: the protocol can cancel only the running turn')
    turn.isCancelled = true
    notify(agent, 'session/cancel', { sessionId })
    session.questions.withdraw()
    news.emit('change')
    await until(() => session.turn !== turn)
    return turn.outcome === 'aborted' ? accepted : unknown
  }

  return {
    async open(name) {
      const known = notes.get(name)
      if (known) await call(can.loadSession ? 'session/load' : 'session/resume', { sessionId: known, ...setup })
      const sessionId: string = known ?? (await call('session/new', setup)).sessionId
      if (!known) notes.set(name, sessionId)
      sessions.set(name, { name, sessionId, questions: new Questions(name, context, () => news.emit('change')) })
    },
    send(input) {
      const session = sessions.get(input.session) as Session
      if (input.kind === 'cancel') return cancel(session, input)
      if (input.kind !== 'resolve') return prompt(session, input)
      session.questions.resolve(input)
      return accepted
    },
    idle(name) {
      const session = sessions.get(name)
      return until(() => !session?.turn || session.questions.areOpen)
    },
  }
}

/** For any agent that speaks the Agent Client Protocol on its standard input and output. */
export const acpAdapter = (launch: AcpLaunch): Adapter => ({
  name: 'ACP agent',
  configuration: `Agent Client Protocol ${VERSION}; a prompt is acknowledged by the end of its turn`,
  inspects: 'server',
  traits: {
    kinds: launch.approvals ? ['prompt', 'cancel', 'resolve'] : ['prompt', 'cancel'],
    steer: 'none',
    ids: false,
    offers: false,
    interrupts: false,
    resumes: false,
    approvals: launch.approvals,
    fixedPrompt: '',
    shows: ['client', 'model', 'tool'],
  },
  claims: launch.approvals ? [...CLAIMS, ...APPROVAL_CLAIMS] : CLAIMS,
  start: (context) => start(launch, context),
})
