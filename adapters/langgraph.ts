import { join } from 'node:path'
import { type Adapter, accepted, type Context, TOOL_PARAMETERS } from '../engine/targets/adapter.ts'
import type { Interrupt } from '../model/vocabulary.ts'
import type { Untyped } from './untyped.ts'

const PACKAGES = ['@langchain/langgraph', 'langchain', '@langchain/openai', '@langchain/core']

const approvalOf = ({ id, value }: Untyped): Interrupt => ({
  id,
  kind: 'approval',
  call: { id: value.tool_call_id, name: value.name, args: JSON.stringify(value.args) },
})

const langGraph = (saver: string, from: string, connect: (saver: Untyped, context: Context) => Untyped): Adapter => ({
  name: 'LangGraph',
  version: { of: [...PACKAGES, from] },
  configuration: `createAgent, ${saver}, durability "sync", approvals "per_call", tool errors go to the model; recovery streams null; one run at a time`,
  env: { LANGSMITH_TRACING: 'false', LANGCHAIN_TRACING_V2: 'false' },
  traits: {
    // An abort signal is no cancel: nothing acknowledges it, and it leaves the run ready to be resumed.
    kinds: ['prompt', 'resolve'],
    steer: 'none',
    // A message with a known id is an edit of the old one.
    ids: false,
    offers: false,
    interrupts: false,
    approvals: true,
    resumes: true,
    oneAtATime: true,
    shows: ['client', 'model', 'tool', 'output'],
  },
  claims: [
    { rule: 'stored-stays-stored', source: 'PregelOptions.durability, "sync"' },
    { rule: 'conversation-is-kept', source: 'PregelOptions.durability, "sync"' },
    { rule: 'effects-do-not-repeat', source: 'the guide "Durable execution", its introduction' },
    { rule: 'finished-tools-are-kept', source: 'CreateAgentParams.version, "v2"' },
    { rule: 'denied-never-runs', source: 'humanInTheLoopMiddleware, interruptMode' },
  ],

  async start(context) {
    const { packages, modelUrl, tool, ended, interrupts } = context
    const [{ Command }, langchain, { ChatOpenAI }, store] = await Promise.all(
      ['@langchain/langgraph', 'langchain', '@langchain/openai', from].map((name) => packages.load<Untyped>(name)),
    )
    const checkpointer = await connect(store[saver], context)
    const agents = new Map<string, Untyped>()
    const runs = new Map<string, Promise<unknown>>()
    const configOf = (thread_id: string): object => ({ configurable: { thread_id }, durability: 'sync' })
    const stateOf = (session: string): Promise<Untyped> => agents.get(session).graph.getState(configOf(session))

    async function follow(session: string, started: Promise<AsyncIterable<Untyped>>): Promise<void> {
      let messages: Untyped[] = []
      let hasFailed = false
      try {
        for await (const values of await started) messages = values.messages ?? messages
      } catch {
        hasFailed = true
      }
      // A task that has its result still lists the interrupt that it once raised.
      const { tasks } = await stateOf(session)
      const open = tasks.flatMap((task: Untyped) => (task.result ? [] : task.interrupts.map(approvalOf)))
      interrupts(session, open)
      const id = messages.findLast(({ type }) => type === 'human')?.id
      if (id && hasFailed) ended(session, id, 'failed')
      else if (id && open.length === 0) ended(session, id, 'completed', messages.at(-1).text)
    }

    /** Resolves when `stream` does. LangGraph has no other acknowledgement. */
    function run(session: string, input: object | null): Promise<unknown> {
      const started = agents.get(session).stream(input, { ...configOf(session), streamMode: 'values' })
      runs.set(session, follow(session, started))
      return started
    }

    return {
      open(session, { model, role, tools, needsApproval = [] }) {
        const effect =
          (name: string) =>
          (args: unknown, { toolCall }: Untyped) =>
            tool({ id: toolCall.id, name, args: JSON.stringify(args) }, { session })
        const interruptOn = Object.fromEntries(needsApproval.map((name) => [name, true]))
        const agent = langchain.createAgent({
          model: new ChatOpenAI({ model, apiKey: 'none', maxRetries: 0, configuration: { baseURL: modelUrl } }),
          tools: tools.map((name) =>
            langchain.tool(effect(name), { name, description: name, schema: TOOL_PARAMETERS }),
          ),
          middleware: [
            // By default one answer must decide all calls of a reply, and the question has no call's id.
            langchain.humanInTheLoopMiddleware({ interruptOn, interruptMode: 'per_call' }),
            // Once a middleware wraps the calls, a tool's error ends the run. With none, it goes to the model, as here.
            langchain.toolErrorMiddleware({ onError: String }),
          ],
          systemPrompt: role,
          checkpointer,
        })
        agents.set(session, agent)
      },
      async recover(session) {
        if ((await stateOf(session)).tasks.length > 0) run(session, null)
      },
      async send({ id, kind, session, text, interrupts: named = [], decision }) {
        const answer = { type: decision === 'allow' ? 'approve' : 'reject' }
        const resume = Object.fromEntries(named.map((interrupt) => [interrupt, answer]))
        await run(
          session,
          kind === 'resolve' ? new Command({ resume }) : { messages: [{ role: 'user', content: text, id }] },
        )
        return accepted
      },
      idle: (session) => runs.get(session),
    }
  },
})

export default langGraph('SqliteSaver', '@langchain/langgraph-checkpoint-sqlite', (Saver, { dataDir }) =>
  Saver.fromConnString(join(dataDir, 'checkpoints.sqlite')),
)

export const onPostgres: Adapter = {
  ...langGraph('PostgresSaver', '@langchain/langgraph-checkpoint-postgres', async (Saver, { postgresUrl }) => {
    const saver = Saver.fromConnString(postgresUrl)
    await saver.setup()
    return saver
  }),
  postgres: true,
}
