import { join } from 'node:path'
import type { Untyped } from '../../adapters/untyped.ts'
import { confirm, environment, home, requestWith, urls } from './setting.ts'

process.env = environment({ LANGSMITH_TRACING: 'false', LANGCHAIN_TRACING_V2: 'false' })
const names = [
  '@langchain/langgraph/prebuilt',
  '@langchain/langgraph-checkpoint-sqlite',
  '@langchain/openai',
  '@langchain/core/tools',
]
const [{ createReactAgent }, { SqliteSaver }, { ChatOpenAI }, { tool }]: Untyped = await Promise.all(
  names.map((name) => import(name)),
)

const llm = new ChatOpenAI({ model: 'm', apiKey: 'none', configuration: { baseURL: urls.modelUrl } })
const agent = createReactAgent({ llm, tools: [], checkpointer: SqliteSaver.fromConnString(join(home, 'db')) })
for (const content of ['one payload', 'another payload']) {
  await agent.invoke(
    { messages: [{ role: 'user', content, id: 'same-id' }] },
    { configurable: { thread_id: 't' }, durability: 'sync' },
  )
}
const { text } = await requestWith('another payload')
confirm(
  'resend-is-duplicate',
  'another payload under a known message id is no conflict: it replaces the first, and runs',
  !text.includes('one payload'),
)

const checkpointer = SqliteSaver.fromConnString(join(home, 'db'))
const putWrites = checkpointer.putWrites.bind(checkpointer)
let isFull = true
checkpointer.putWrites = (config: object, writes: unknown[], ...rest: unknown[]) =>
  isFull && JSON.stringify(writes).includes('tool_calls":[{')
    ? Promise.reject(new Error('the disk is full'))
    : putWrites(config, writes, ...rest)
const lookup = tool(() => 'ok', { name: 'lookup', description: 'lookup', schema: { type: 'object' } })
const withTool = createReactAgent({ llm, tools: [lookup], checkpointer })
const ask = (content: string): Promise<unknown> =>
  withTool.invoke({ messages: [{ role: 'user', content }] }, { configurable: { thread_id: 'u' }, durability: 'sync' })
await ask('CALL').catch(() => {})
isFull = false
await ask('the next prompt')
const { messages } = await requestWith('the next prompt')
confirm(
  'requests-are-well-formed',
  'after one failed write, a tool call with no result stays in the conversation',
  messages.some(({ calls }, at) => calls?.length && messages[at + 1]?.role === 'user'),
)
