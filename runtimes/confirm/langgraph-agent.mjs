// A LangGraph agent with one tool. As a program, it takes one prompt, and stalls once the tool has had its effect.
import { fileURLToPath } from 'node:url'

export const CONFIG = (thread_id) => ({ configurable: { thread_id }, durability: 'sync' })
export const saying = (content) => ({ messages: [{ role: 'user', content }] })

/** `entries` are the files of `langchain`, of its OpenAI models and of a checkpointer. */
export async function agentOn({ entries, baseURL, database }, lookup, asksFirst = false) {
  const [{ createAgent, tool, humanInTheLoopMiddleware }, { ChatOpenAI }, { SqliteSaver, PostgresSaver }] =
    await Promise.all(entries.map((entry) => import(entry)))
  const checkpointer = (SqliteSaver ?? PostgresSaver).fromConnString(database)
  await checkpointer.setup()
  return createAgent({
    model: new ChatOpenAI({ model: 'm', apiKey: 'none', configuration: { baseURL } }),
    tools: [tool(lookup, { name: 'lookup', description: 'lookup', schema: { type: 'object' } })],
    middleware: asksFirst
      ? [humanInTheLoopMiddleware({ interruptOn: { lookup: true }, interruptMode: 'per_call' })]
      : [],
    checkpointer,
  })
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const [setup, thread, prompt] = process.argv.slice(2)
  const agent = await agentOn(JSON.parse(setup), () => {
    console.log('the tool ran')
    return new Promise(() => process.stdin.resume())
  })
  await agent.invoke(saying(prompt), CONFIG(thread))
}
