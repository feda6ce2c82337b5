import { join } from 'node:path'
import { type Adapter, accepted, type Context, TOOL_PARAMETERS } from '../engine/targets/adapter.ts'
import type { Untyped } from './untyped.ts'

const PACKAGES = ['@langchain/langgraph', '@langchain/openai', '@langchain/core']

const langGraph = (saver: string, from: string, connect: (saver: Untyped, context: Context) => Untyped): Adapter => ({
  name: 'LangGraph',
  version: { of: [...PACKAGES, from] },
  configuration: `createReactAgent, ${saver}, durability "sync"; recovery streams null; one run at a time`,
  env: { LANGSMITH_TRACING: 'false', LANGCHAIN_TRACING_V2: 'false' },
  traits: {
    kinds: ['prompt'],
    steer: 'none',
    ids: true,
    offers: false,
    interrupts: false,
    resumes: true,
    oneAtATime: true,
    shows: ['client', 'model', 'tool', 'output'],
  },
  claims: [{ rule: 'stored-stays-stored', source: 'PregelOptions.durability, "sync"' }],

  async start(context) {
    const { packages, modelUrl, tool, write, ended } = context
    const modules = ['@langchain/langgraph/prebuilt', from, '@langchain/openai', '@langchain/core/tools']
    const [prebuilt, store, openai, core] = await Promise.all(modules.map((name) => packages.load<Untyped>(name)))
    const checkpointer = await connect(store[saver], context)
    for (const type of ['put', 'putWrites']) {
      const save = checkpointer[type].bind(checkpointer)
      checkpointer[type] = (config: Untyped, ...rest: unknown[]) =>
        write(config.configurable.thread_id, [{ type }], () => save(config, ...rest))
    }
    const graphs = new Map<string, Untyped>()
    const runs = new Map<string, Promise<unknown>>()
    const configOf = (session: string): object => ({
      configurable: { thread_id: session },
      durability: 'sync',
      streamMode: 'values',
    })

    /** Resolves when `stream` does. LangGraph has no other acknowledgement. */
    function run(session: string, input: object | null, id = 'recovered'): Promise<unknown> {
      const started = graphs.get(session).stream(input, configOf(session))
      const finished = started.then(async (stream: AsyncIterable<Untyped>) => {
        let output: string | undefined
        for await (const { messages } of stream) output = messages.at(-1).content
        ended(session, id, 'completed', output)
      })
      runs.set(
        session,
        finished.catch(() => ended(session, id, 'failed')),
      )
      return started
    }

    return {
      open(session, { model, role, tools }) {
        const llm = new openai.ChatOpenAI({
          model,
          apiKey: 'none',
          maxRetries: 0,
          configuration: { baseURL: modelUrl },
        })
        const effect =
          (name: string) =>
          (args: unknown, { toolCall }: Untyped) =>
            tool({ id: toolCall.id, name, args: JSON.stringify(args) }, { session })
        const granted = tools.map((name) =>
          core.tool(effect(name), { name, description: name, schema: TOOL_PARAMETERS }),
        )
        graphs.set(session, prebuilt.createReactAgent({ llm, tools: granted, prompt: role, checkpointer }))
      },
      async recover(session) {
        const { tasks } = await graphs.get(session).getState(configOf(session))
        if (tasks.length > 0) run(session, null)
      },
      send: ({ id, session, text }) =>
        run(session, { messages: [{ role: 'user', content: text, id }] }, id).then(() => accepted),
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
