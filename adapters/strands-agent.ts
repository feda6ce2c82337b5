import { CLIENT_TOOLS, type Context, TOOL_PARAMETERS, TOOLS } from '../engine/targets/adapter.ts'
import type { Grant, Input, Interrupt } from '../model/vocabulary.ts'
import type { Untyped } from './untyped.ts'

export const SDK = '@strands-agents/sdk'
export const MODULES = ['', '/models/openai', '/storage', '/vended-interventions/hitl'].map((path) => SDK + path)
const PROMPT = 'prompt:'

/** An agent as a tool takes its task as `input`, and the scripted model does not know that parameter. */
function asDelegate(agent: Untyped): Untyped {
  const tool = agent.asTool({ name: TOOLS.delegate })
  const stream = tool.stream.bind(tool)
  tool.stream = ({ toolUse, ...rest }: Untyped): unknown =>
    stream({ ...rest, toolUse: { ...toolUse, input: { input: JSON.stringify(toolUse.input) } } })
  return tool
}

/** The session's agent. It contacts only the model that it is given, and exports traces only once a provider is set up. */
export function agentFor(strands: Untyped, context: Context, session: string, grant: Grant): Untyped {
  const toolNamed = (name: string): unknown =>
    strands.tool({
      name,
      description: name,
      inputSchema: TOOL_PARAMETERS,
      callback: (args: unknown, { toolUse, interrupt }: Untyped) =>
        CLIENT_TOOLS.has(name)
          ? interrupt({ name })
          : context.tool({ id: toolUse.toolUseId, name, args: JSON.stringify(args) }, { session }),
    })
  const agentWith = (more: object[], sessionManager?: unknown): Untyped =>
    new strands.Agent({
      model: new strands.OpenAIModel({
        modelId: grant.model,
        apiKey: 'none',
        // The client's own retries would hide those of Strands.
        clientConfig: { baseURL: context.modelUrl, maxRetries: 0 },
      }),
      retryStrategy: new strands.DefaultModelRetryStrategy({ backoff: new strands.ConstantBackoff({ delayMs: 1 }) }),
      systemPrompt: grant.role,
      tools: [...grant.tools.filter((name) => name !== TOOLS.delegate).map(toolNamed), ...more],
      interventions: [
        new strands.HumanInTheLoop({ allowedTools: ['*', ...(grant.needsApproval ?? []).map((name) => `!${name}`)] }),
      ],
      // The rules know a compaction by its summary, and the default manager drops messages without one.
      conversationManager: new strands.SummarizingConversationManager({ preserveRecentMessages: 1 }),
      printer: false,
      sessionManager,
    })
  const storage = new strands.LocalFileStorage(context.dataDir)
  return agentWith(
    grant.tools.includes(TOOLS.delegate) ? [asDelegate(agentWith([]))] : [],
    new strands.SessionManager({ sessionId: session, storage, saveLatestOn: 'message' }),
  )
}

const interruptStateOf = (agent: Untyped): Untyped => agent.takeSnapshot({ include: ['interrupts'] }).data.interrupts

/** The rules know an interrupt by the id of its call. Strands has that only as a part of the interrupt's own. */
const callIdOf = (interruptId: string): string => interruptId.split(':')[interruptId.startsWith('hook:') ? 2 : 1] ?? ''

function interruptOf({ id: interruptId, name, reason }: Untyped): Interrupt {
  const id = callIdOf(interruptId)
  const kind = CLIENT_TOOLS.get(name)
  if (kind) return { id, kind }
  // An approval shows its call only in the words of its question.
  const [, tool = '', args = ''] = /^Approve "(.*)"\?\s+Input: (.*)$/.exec(reason) ?? []
  return { id, kind: 'approval', call: { id, name: tool, args } }
}

/** An agent can be left interrupted with all of them answered. It then takes nothing but an answer once more. */
export function openInterrupts(agent: Untyped): Interrupt[] {
  const { activated, interrupts } = interruptStateOf(agent)
  const all: Untyped[] = activated ? Object.values(interrupts) : []
  const unanswered = all.filter(({ response }) => response === undefined)
  return (unanswered.length > 0 ? unanswered : all).map(interruptOf)
}

/** The newest prompt. Tool results and summaries are user messages too, so it is known by its message's id. */
export const turnOf = ({ messages }: Untyped): string | undefined =>
  messages.findLast(({ trackingId }: Untyped) => trackingId.startsWith(PROMPT))?.trackingId.slice(PROMPT.length)

/** What `stream` takes for a prompt or a resolve. */
export function argumentsOf(agent: Untyped, { id, kind, text, interrupts = [], decision }: Input): object[] {
  if (kind === 'prompt') return [{ role: 'user', content: [{ text }], trackingId: PROMPT + id }]
  const known = Object.keys(interruptStateOf(agent).interrupts)
  const response = decision ? decision === 'allow' : text
  return interrupts.map((named) => ({
    interruptResponse: { interruptId: known.find((each) => callIdOf(each) === named) ?? named, response },
  }))
}
