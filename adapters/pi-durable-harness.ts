import { join } from 'node:path'
import { type Context, TOOL_PARAMETERS, TOOLS } from '../engine/targets/adapter.ts'
import type { Grant, ToolCall } from '../model/vocabulary.ts'
import { MODEL } from './pi-session.ts'
import type { Untyped } from './untyped.ts'

export const PACKAGES = ['@earendil-works/pi-durable', '@earendil-works/pi-ai', '@earendil-works/chord']
export const MODULES = [
  'pi-durable',
  'pi-durable/storage/sqlite/node',
  'pi-ai/models',
  'pi-ai/api/openai-completions.lazy',
  'chord/context',
]
// Retries stay on, because a request that a crash cuts off counts as a failed attempt.
const SETTINGS = { compaction: { enabled: false }, retry: { baseDelayMs: 1 }, afterFailedRun: 'continue' }
const DECISION = { name: 'decision', version: 1, schema: { type: 'boolean' } }

/** All that those modules export. */
export const loadLibrary = async ({ packages }: Context): Promise<Untyped> =>
  Object.assign({}, ...(await Promise.all(MODULES.map((name) => packages.load(`@earendil-works/${name}`)))))

export interface Opened {
  storage: Untyped
  harness: Untyped
  root: Untyped
  /** By task: each call that has come to the gate. A reopened harness brings them there again. */
  asked: Map<unknown, ToolCall>
  /** By submission: settles once its end has been passed on. */
  ends: Map<unknown, Promise<void>>
  decide(task: string, isAllowed: boolean): Promise<string>
}

const callOf = (id: string, name: string, args: unknown): ToolCall => ({ id, name, args: JSON.stringify(args) })

const resultOf = (text: string): object => ({ output: [{ type: 'text', text }] })

/** A sub-agent is a conversation that the call's task owns. The library's docs have a rerun look it up, as here. */
async function delegate(
  { SubmissionSettled }: Untyped,
  content: string,
  api: Untyped,
  signal: unknown,
): Promise<object> {
  const { taskId } = api
  const end = await api.readSignal(SubmissionSettled, 'end', signal)
  if (end) return resultOf(end.value.status)
  const id = await api.commit(async (tx: Untyped) => {
    const [owned] = (await tx.scanConversations({ ownerTaskId: taskId }, 1)).items
    return (owned ?? (await tx.createConversation({ ownership: { kind: 'task', taskId } }))).id
  }, signal)
  const child = await api.conversation(id, signal)
  await child.submit({ type: 'input', requestId: 'task', content, notify: { taskId, key: 'end' } }, signal)
  return { kind: 'sleep', signals: [SubmissionSettled.key('end')] }
}

/** A harness that has every tool and model, on a file of its own. Its root conversation is created with the grant. */
export async function openHarness(pi: Untyped, context: Context, session: string, grant: Grant): Promise<Opened> {
  const { dataDir, modelUrl: baseUrl, defaults, tool } = context
  const { BACKGROUND_CONTEXT: always } = pi
  const models = pi.createModels()
  models.setProvider(
    pi.createProvider({
      id: MODEL.provider,
      auth: { apiKey: { name: 'none', resolve: async () => ({ auth: { apiKey: 'none' } }) } },
      models: [...new Set([defaults.model, grant.model])].map((id) => ({ ...MODEL, id, name: id, baseUrl })),
      api: pi.openAICompletionsApi(),
    }),
  )
  const tools = defaults.tools.map((name) => ({
    name,
    description: name,
    parameters: TOOL_PARAMETERS,
    ...(name === TOOLS.delegate && { replay: 'safe' }),
    async execute(args: unknown, api: Untyped, signal: unknown) {
      const call = callOf(api.callId, name, args)
      return name === TOOLS.delegate ? delegate(pi, call.args, api, signal) : resultOf(await tool(call, { session }))
    },
  }))
  const asked = new Map<unknown, ToolCall>()
  const decision = pi.defineSignal(DECISION)
  async function beforeTool(call: Untyped, api: Untyped): Promise<unknown> {
    if (!grant.needsApproval?.includes(call.name)) return undefined
    asked.set(api.taskId, callOf(call.id, call.name, call.arguments))
    const answer = await api.readSignal(decision, 'person', always)
    if (!answer) return { sleep: { signals: [decision.key('person')] } }
    return answer.value ? undefined : { block: 'Denied.' }
  }
  const registry = pi.createRegistry()
  registry.install(pi.defineExtension({ name: 'tools', tools, hooks: [pi.hook(pi.ToolTask, { beforeTool })] }))

  const storage = await pi.openNodeSqliteStorage(join(dataDir, `${session}.sqlite`))
  const harness = await pi.Harness.open(storage, { models, registry, settings: SETTINGS }, always)
  const agent = {
    model: { provider: MODEL.provider, modelId: grant.model },
    instructions: grant.role,
    tools: tools.filter(({ name }) => grant.tools.includes(name)),
  }
  const root = await harness.root(always, { agent })
  const decide: Opened['decide'] = (task, isAllowed) =>
    harness.signal(Number(task), decision, 'person', isAllowed, always)
  return { storage, harness, root, asked, ends: new Map(), decide }
}
