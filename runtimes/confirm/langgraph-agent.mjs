// A LangGraph agent that prints each effect. With a prompt, its second call stalls. With none, it resumes.
import { tool } from '@langchain/core/tools'
import { createReactAgent } from '@langchain/langgraph/prebuilt'
import { SqliteSaver } from '@langchain/langgraph-checkpoint-sqlite'
import { ChatOpenAI } from '@langchain/openai'

const [baseURL, prompt] = process.argv.slice(2)
function lookup(_args, { toolCall: { id } }) {
  console.log(`ran ${id}`)
  return prompt && id === 'call_2' ? new Promise((resolve) => setTimeout(resolve, 600_000)) : 'found it'
}
const agent = createReactAgent({
  llm: new ChatOpenAI({ model: 'm', apiKey: 'none', configuration: { baseURL } }),
  tools: [tool(lookup, { name: 'lookup', description: 'lookup', schema: { type: 'object' } })],
  checkpointer: SqliteSaver.fromConnString('stalled.db'),
})
const input = prompt ? { messages: [{ role: 'user', content: prompt }] } : null
await agent.invoke(input, { configurable: { thread_id: 't' }, durability: 'sync' })
