import { setTimeout as sleep } from 'node:timers/promises'
import type { Grant } from '../model/vocabulary.ts'
import type { Untyped } from './untyped.ts'

// This runs inside workerd. It is given the libraries, because they are installed beside the runtime and not here.

const POLL_MS = 20
const STABLE_MS = 250
/** A submission that has had no work for this long has none to come. Until then, a second process may be running it. */
const STUCK_MS = 10_000
/** An action fails after 30 s by default, and a tool may be held for longer. */
const ACTION_TIMEOUT_MS = 3_600_000

/** What a session is configured with. */
export interface Settings extends Grant {
  parameters: object
  /** The tool that starts a sub-agent. */
  delegate: string
}

async function effect(mcpUrl: string, name: string, input: unknown): Promise<string> {
  const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name, arguments: input } })
  const response = await fetch(mcpUrl, { method: 'POST', headers: { 'content-type': 'application/json' }, body })
  const { content, isError } = ((await response.json()) as Untyped).result
  if (isError) throw new Error(content[0].text)
  return content[0].text
}

/** The calls in a transcript that wait for a decision. */
export const questionsIn = (messages: Untyped[]): Untyped[] =>
  messages.flatMap(({ parts }) => parts).filter(({ state }) => state === 'approval-requested')

/** Sends a decision as a browser does. Its only acknowledgement is the message that Think sends once it has stored it. */
async function decide(agent: Untyped, toolCallId: string, approved: boolean): Promise<boolean> {
  const isOpenIn = (messages: Untyped[]): boolean =>
    questionsIn(messages).some((part) => part.toolCallId === toolCallId)
  if (!isOpenIn(await agent.getMessages())) return false
  const { webSocket } = await agent.fetch('http://agent/', { headers: { upgrade: 'websocket' } })
  webSocket.accept()
  await new Promise<void>((resolve, reject) => {
    for (const end of ['close', 'error']) webSocket.addEventListener(end, () => reject(new Error('the socket broke')))
    webSocket.addEventListener('message', ({ data }: Untyped) => {
      const { type, message } = JSON.parse(data)
      if (type === 'cf_agent_message_updated' && data.includes(toolCallId) && !isOpenIn([message])) resolve()
    })
    webSocket.send(JSON.stringify({ type: 'cf_agent_tool_approval', toolCallId, approved, autoContinue: true }))
  })
  webSocket.close(1000)
  return true
}

/** The class of a session, that of its sub-agents, and the worker's handler. */
export function workerOf({ Think, action, agentTool, getAgentByName, jsonSchema, createOpenAI }: Untyped): object[] {
  const modelFor = ({ model }: Settings, env: Untyped): unknown =>
    createOpenAI({ baseURL: env.MODEL_URL, apiKey: 'none' }).chat(model)

  const toolOf = (name: string, { parameters }: Settings, env: Untyped): object => ({
    description: name,
    inputSchema: jsonSchema(parameters),
    execute: (input: unknown) => effect(env.MCP_URL, name, input),
  })
  function plainTools(settings: Settings, env: Untyped): object {
    const { tools, needsApproval, delegate } = settings
    const names = tools.filter((name) => name !== delegate && !needsApproval?.includes(name))
    return Object.fromEntries(names.map((name) => [name, toolOf(name, settings, env)]))
  }

  /** Think passes no settings on to a sub-agent, and no question back from one. */
  class Helper extends Think {
    async beforeTurn(): Promise<object> {
      const settings: Settings = await (await this.parentAgent(Assistant)).getConfig()
      const tools = plainTools(settings, this.env)
      return {
        model: modelFor(settings, this.env),
        instructions: settings.role,
        tools,
        activeTools: Object.keys(tools),
      }
    }
  }

  class Assistant extends Think {
    truncationStep = Number.POSITIVE_INFINITY

    getModel(): unknown {
      return modelFor(this.getConfig(), this.env)
    }

    getSystemPrompt(): string {
      return this.getConfig().role
    }

    getTools(): object {
      const settings: Settings = this.getConfig()
      const { delegate, parameters } = settings
      const helper = agentTool(Helper, { description: delegate, inputSchema: jsonSchema(parameters) })
      return { ...plainTools(settings, this.env), [delegate]: helper }
    }

    /** Its docs advise an action for a tool that needs approval. A plain tool that a crash cuts off would run again. */
    getActions(): object {
      const settings: Settings = this.getConfig()
      const gated = (name: string): unknown =>
        action({ ...toolOf(name, settings, this.env), approval: true, timeoutMs: ACTION_TIMEOUT_MS })
      return Object.fromEntries((settings.needsApproval ?? []).map((name) => [name, gated(name)]))
    }

    /** Leaves out the tools for Think's own workspace. */
    beforeTurn(): object {
      return { activeTools: this.getConfig().tools }
    }

    onChatResponse({ status }: Untyped): void {
      this.lastStatus = status
    }

    /** A turn and all stored work have a job, and the object has an alarm for as long as it has a job. */
    async hasWork(): Promise<boolean> {
      const isStable = this.hasPendingInteraction() || (await this.waitUntilStable({ timeout: STABLE_MS }))
      return !isStable || (await this.ctx.storage.getAlarm()) !== null
    }

    async atRest(): Promise<object> {
      for (let workedAt = Date.now(); ; await sleep(POLL_MS)) {
        if (await this.hasWork()) workedAt = Date.now()
        else {
          const open = await this.listSubmissions({ status: ['pending', 'running'] })
          if (open.length === 0 || Date.now() > workedAt + STUCK_MS) break
        }
      }
      const replies = this.messages.filter(({ role }: Untyped) => role === 'assistant')
      return { submissions: await this.listSubmissions(), replies, lastStatus: this.lastStatus }
    }
  }

  /** Passes a call on to the session's object. */
  async function serve(request: Request, env: Untyped): Promise<Response> {
    try {
      const { session, method, args } = (await request.json()) as Untyped
      const agent = await getAgentByName(env.Assistant, session)
      const result = await (method === 'decide' ? decide(agent, args[0], args[1]) : agent[method](...args))
      return Response.json({ result })
    } catch (error) {
      return Response.json({ error: String(error) })
    }
  }

  return [Assistant, Helper, { fetch: serve }]
}
