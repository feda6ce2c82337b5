// pi through its SDK. Each line of input calls one of the functions below.
import { writeSync } from 'node:fs'
import { join } from 'node:path'
import { createInterface } from 'node:readline'

const [baseUrl, folder, entry] = process.argv.slice(2)
const pi = await import(entry)
const cost = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 }
const models = [{ id: 'm', name: 'm', input: ['text'], cost, contextWindow: 1e6, maxTokens: 1000 }]
const credentials = { read: async () => undefined, list: async () => [] }
const modelRuntime = await pi.ModelRuntime.create({ credentials, modelsPath: null, refreshOnCreate: false })
modelRuntime.registerProvider('loopback', { api: 'openai-completions', baseUrl, apiKey: 'none', models })
const lookup = {
  name: 'lookup',
  label: 'lookup',
  description: 'The second call never ends.',
  parameters: { type: 'object' },
  execute: async (id) => (id === 'call_1' ? { content: [{ type: 'text', text: 'found it' }] } : new Promise(() => {})),
}
const sessions = new Map()

async function sessionOf(name) {
  if (sessions.has(name)) return sessions.get(name)
  const settingsManager = pi.SettingsManager.inMemory({ retry: { enabled: false }, cacheWarming: 'off' })
  const shared = { cwd: folder, agentDir: folder, settingsManager }
  const resourceLoader = new pi.DefaultResourceLoader({ ...shared, noContextFiles: true, noSkills: true })
  await resourceLoader.reload()
  const { session } = await pi.createAgentSession({
    ...shared,
    resourceLoader,
    modelRuntime,
    model: modelRuntime.getModel('loopback', 'm'),
    tools: ['lookup'],
    customTools: [lookup],
    sessionManager: pi.SessionManager.continueRecent(folder, join(folder, name)),
  })
  return sessions.set(name, session).get(name)
}

const functions = {
  /** Answers at the end of the run, with pi's receipt. */
  async prompt(session, text, streamingBehavior) {
    let receipt
    const preflightResult = (disposition) => {
      receipt = disposition
    }
    await session.prompt(text, { streamingBehavior, preflightResult })
    return receipt
  },
  /** Answers once pi has shown the end of one tool call. */
  untilResult: (session, text) =>
    new Promise((resolve) => {
      session.subscribe(({ type }) => type === 'tool_execution_end' && setImmediate(resolve))
      session.prompt(text)
    }),
  /** Answers with the receipt, and is killed at that moment. */
  dieAtReceipt(session, text) {
    return session.prompt(text, {
      preflightResult: (disposition) => {
        this.answer(disposition)
        process.kill(process.pid, 'SIGKILL')
      },
    })
  },
}

createInterface({ input: process.stdin }).on('line', async (line) => {
  const { id, method, params } = JSON.parse(line)
  const answer = (result) => writeSync(1, `${JSON.stringify({ id, result })}\n`)
  answer(await functions[method].call({ answer }, await sessionOf(params[0]), ...params.slice(1)))
})
