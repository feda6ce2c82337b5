// pi-durable on SQLite. Each line of input calls one of the functions below.
import { join } from 'node:path'
import { createInterface } from 'node:readline'

const [baseUrl, folder, ...entries] = process.argv.slice(2)
const pi = Object.assign({}, ...(await Promise.all(entries.map((entry) => import(entry)))))
const context = pi.BACKGROUND_CONTEXT
const cost = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 }
const model = { id: 'm', api: 'openai-completions', provider: 'loopback', baseUrl, input: ['text'], cost }
const models = pi.createModels()
models.setProvider(
  pi.createProvider({
    id: 'loopback',
    auth: { apiKey: { name: 'none', resolve: async () => ({ auth: { apiKey: 'none' } }) } },
    models: [{ ...model, contextWindow: 1e6, maxTokens: 1000 }],
    api: pi.openAICompletionsApi(),
  }),
)
const roots = new Map()

async function rootOf(name) {
  if (roots.has(name)) return roots.get(name)
  const storage = await pi.openNodeSqliteStorage(join(folder, `${name}.sqlite`))
  const harness = await pi.Harness.open(storage, { models, registry: pi.createRegistry() }, context)
  const root = await harness.root(context, { agent: { model: { provider: 'loopback', modelId: 'm' } } })
  return roots.set(name, root).get(name)
}

const functions = {
  /** Answers with the id of the submission. */
  submit: async (root, requestId, content) =>
    (await root.submit({ type: 'input', requestId, content, whenBusy: 'reject' }, context)).id,
  idle: (root) => root.waitForIdle(context),
  abort: (root) => root.abort(context),
}

createInterface({ input: process.stdin }).on('line', async (line) => {
  const { id, method, params } = JSON.parse(line)
  const result = await functions[method](await rootOf(params[0]), ...params.slice(1)).catch(({ name }) => name)
  console.log(JSON.stringify({ id, result }))
})
