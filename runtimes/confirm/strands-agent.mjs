// Strands agents with one tool, a session each, served over JSON-RPC. A stream stands still between two calls of `until`.
import { createInterface } from 'node:readline'

const [baseURL, folder, ...modules] = process.argv.slice(2)
const strands = Object.assign({}, ...(await Promise.all(modules.map((url) => import(url)))))
const agents = new Map()
const streams = new Map()

const lookup = strands.tool({
  name: 'lookup',
  description: 'lookup',
  inputSchema: { type: 'object' },
  callback: (_, { toolUse }) => (toolUse.toolUseId === 'call_2' ? new Promise(() => {}) : 'found it'),
})

const methods = {
  async open(sessionId, asksFirst) {
    const storage = new strands.LocalFileStorage(folder)
    const agent = new strands.Agent({
      model: new strands.OpenAIModel({ modelId: 'm', apiKey: 'none', clientConfig: { baseURL } }),
      tools: [lookup],
      interventions: asksFirst ? [new strands.HumanInTheLoop()] : [],
      sessionManager: new strands.SessionManager({ sessionId, storage, saveLatestOn: 'message' }),
      printer: false,
    })
    agents.set(sessionId, agent)
    await agent.initialize()
  },
  stream: (session, input) => void streams.set(session, agents.get(session).stream(input)),
  /** Reads the stream up to its next event of this type. */
  async until(session, type) {
    for (;;) {
      const { done, value } = await streams.get(session).next()
      if (done) throw new Error(`the stream has ended with no ${type}`)
      if (value.type === type) return value
    }
  },
  invoke: async (session, input) => (await agents.get(session).invoke(input)).interrupts,
  callDirectly: async (session) => (await agents.get(session).tool.lookup.invoke({})).content[0].text,
}

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line)
  try {
    console.log(JSON.stringify({ id, result: await methods[method](...params) }))
  } catch ({ message }) {
    console.log(JSON.stringify({ id, error: { message } }))
  }
}
