import { fileURLToPath } from 'node:url'
import type { Untyped } from '../../adapters/untyped.ts'
import { printed } from '../../engine/targets/programs.ts'
import { confirm, environment, installed, requestWith, start, urls } from './setting.ts'

const NO_TRACING = { LANGSMITH_TRACING: 'false', LANGCHAIN_TRACING_V2: 'false' }
const AGENT = new URL('langgraph-agent.mjs', import.meta.url)
const { agentOn, CONFIG, saying }: Untyped = await import(AGENT.href)

export const KILLED_PROMPT = 'the prompt of a run that is killed CALL'

interface Store {
  checkpointer: 'sqlite' | 'postgres'
  database: string
  /** In words: what `withFault` does. */
  fault: string
  /** Makes a write fail in a run with one tool call. `run` takes what is to happen at the tool's effect. */
  withFault(run: (atEffect?: () => void) => Promise<unknown>, checkpointer: Untyped): Promise<unknown>
  /** Puts a tracer before the program that is killed. */
  traced?(file: string, args: string[]): [string, string[]]
}

async function acknowledgesEarly(setup: object): Promise<boolean> {
  const { Command }: Untyped = await import(installed('langgraph', '@langchain/langgraph/dist/index.js'))
  const agent = await agentOn(setup, () => 'found it', true)
  const [{ id }] = (await agent.invoke(saying('CALL'), CONFIG('asking'))).__interrupt__
  const stalled = (): Promise<never> => new Promise(() => {})
  Object.assign(agent.graph.checkpointer, { put: stalled, putWrites: stalled })
  const denial = new Command({ resume: { [id]: { type: 'reject' } } })
  await agent.stream(denial, { ...CONFIG('asking'), streamMode: 'values' })
  const { tasks } = await agent.graph.getState(CONFIG('asking'))
  return tasks.some((task: Untyped) => !task.result && task.interrupts[0]?.id === id)
}

/** Confirms what both checkpointers have in common. */
export async function confirmOn({
  checkpointer,
  database,
  fault,
  withFault,
  traced,
}: Store): Promise<{ isEarly: boolean }> {
  const packages = ['langchain', '@langchain/openai', `@langchain/langgraph-checkpoint-${checkpointer}`]
  const entries = packages.map((name) => installed('langgraph', `${name}/dist/index.js`))
  const setup = { entries, baseURL: urls.modelUrl, database }
  const args = [fileURLToPath(AGENT), JSON.stringify(setup), 'killed', KILLED_PROMPT]
  const killed = start(...(traced?.(process.execPath, args) ?? [process.execPath, args]), NO_TRACING)
  const hasRun = printed(killed, /the tool ran/)
  process.env = environment(NO_TRACING)
  // The two processes load side by side, and only one at a time sets up the database.
  await Promise.all([hasRun, ...entries.map((entry) => import(entry))])
  await killed.crash()

  let onEffect: () => void
  const agent = await agentOn(setup, () => {
    onEffect()
    return 'found it'
  })

  let ranAgain = false
  onEffect = () => {
    ranAgain = true
  }
  await agent.invoke(null, CONFIG('killed'))
  confirm('effects-at-most-once', 'a tool that had its effect before a kill runs again on resume', ranAgain)

  const ask = (text: string): Promise<unknown> => agent.invoke(saying(text), CONFIG('failed'))
  await withFault((atEffect = () => {}) => {
    onEffect = atEffect
    return ask('CALL').catch(() => {})
  }, agent.graph.checkpointer)
  async function hasOpenCall(text: string): Promise<boolean> {
    await ask(text)
    return (await requestWith(text)).messages.some(
      ({ calls }, at, all) => calls?.length && all[at + 1]?.role === 'user',
    )
  }
  confirm(
    'requests-are-well-formed',
    `after ${fault}, the next prompt follows a call with no result`,
    await hasOpenCall('the next prompt'),
  )
  confirm(
    'recovery-converges',
    'later requests hold it too, and providers refuse them',
    await hasOpenCall('a later prompt'),
  )
  const isEarly = await acknowledgesEarly(setup)
  confirm('receipt-is-durable', 'the stream of a denial begins while the store has the question open', isEarly)
  return { isEarly }
}
