import { join } from 'node:path'
import type { Untyped } from '../../adapters/untyped.ts'
import { confirm, environment, home, requestWith, urls } from './setting.ts'

process.env = environment({ LANGSMITH_TRACING: 'false', LANGCHAIN_TRACING_V2: 'false' })
const names = ['@langchain/langgraph/prebuilt', '@langchain/langgraph-checkpoint-sqlite', '@langchain/openai']
const [{ createReactAgent }, { SqliteSaver }, { ChatOpenAI }]: Untyped = await Promise.all(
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
