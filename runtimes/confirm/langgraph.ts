import { join } from 'node:path'
import { text as textOf } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'
import type { Untyped } from '../../adapters/untyped.ts'
import { printed } from '../../engine/targets/programs.ts'
import { confirm, environment, home, requestWith, start, urls } from './setting.ts'

const NO_TRACING = { LANGSMITH_TRACING: 'false', LANGCHAIN_TRACING_V2: 'false' }
process.env = environment(NO_TRACING)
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
await ask('a later prompt')
const hasOpenCall = async (text: string): Promise<boolean> =>
  (await requestWith(text)).messages.some(({ calls }, at, all) => calls?.length && all[at + 1]?.role === 'user')
confirm(
  'requests-are-well-formed',
  'after one failed write, a tool call with no result stays in the conversation',
  await hasOpenCall('the next prompt'),
)
confirm(
  'recovery-converges',
  'it is in later requests too, which providers refuse',
  await hasOpenCall('a later prompt'),
)

const program = [fileURLToPath(new URL('langgraph-agent.mjs', import.meta.url)), urls.modelUrl]
const stalled = start(process.execPath, [...program, 'CALL TWO'], NO_TRACING)
await printed(stalled, /ran call_2/)
await sleep(2000)
await stalled.crash()
const ranAgain = (await textOf(start(process.execPath, program, NO_TRACING).stdout)).includes('ran call_1')
confirm('finished-tools-are-kept', 'a result that waits for its sibling is not stored', ranAgain)
confirm('effects-at-most-once', 'so that call runs again after a kill', ranAgain)
