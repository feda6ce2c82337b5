import { join } from 'node:path'
import { accepted, defineAdapter, TOOL_PARAMETERS } from '../engine/targets/adapter.ts'
import type { Untyped } from './untyped.ts'

const PACKAGES = [
  '@langchain/langgraph',
  '@langchain/langgraph-checkpoint-sqlite',
  '@langchain/openai',
  '@langchain/core',
]

export default defineAdapter({
  name: 'LangGraph',
  version: { of: PACKAGES },
  configuration: 'createReactAgent, SqliteSaver, durability "sync"; recovery streams null; one run at a time',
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

  async start({ packages, dataDir, modelUrl, tool, write, ended }) {
    const modules = [
      '@langchain/langgraph/prebuilt',
      '@langchain/langgraph-checkpoint-sqlite',
      '@langchain/openai',
      '@langchain/core/tools',
    ]
    const [prebuilt, sqlite, openai, core] = await Promise.all(modules.map((name) => packages.load<Untyped>(name)))
    const checkpointer = sqlite.SqliteSaver.fromConnString(join(dataDir, 'checkpoints.sqlite'))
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
