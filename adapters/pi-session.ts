import { join } from 'node:path'
import { type Context, TOOL_PARAMETERS } from '../engine/targets/adapter.ts'
import type { Grant } from '../model/vocabulary.ts'
import type { Untyped } from './untyped.ts'

const SETTINGS = { compaction: { enabled: false }, retry: { enabled: false }, cacheWarming: 'off' }
const BARE = { noExtensions: true, noSkills: true, noPromptTemplates: true, noThemes: true, noContextFiles: true }
// pi's own store is a file in the home folder, which a crash would then hit too.
const NO_CREDENTIALS = { read: async () => undefined, list: async () => [] }
const cost = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 }
export const MODEL = {
  api: 'openai-completions',
  provider: 'loopback',
  input: ['text'],
  cost,
  contextWindow: 1e6,
  maxTokens: 1000,
}

/** A pi session with the grant's settings and the loopback model, and nothing that pi would find by itself. */
export async function createSession(
  pi: Untyped,
  { dataDir, modelUrl, tool }: Context,
  session: string,
  grant: Grant,
): Promise<Untyped> {
  // pi continues only a session that began in the same folder, and each start has another scratch folder.
  const cwd = '/'
  const model = { ...MODEL, id: grant.model, name: grant.model, baseUrl: modelUrl }
  const modelRuntime = await pi.ModelRuntime.create({
    credentials: NO_CREDENTIALS,
    modelsPath: null,
    refreshOnCreate: false,
  })
  modelRuntime.registerProvider(MODEL.provider, { api: MODEL.api, baseUrl: modelUrl, apiKey: 'none', models: [model] })
  const shared = { cwd, agentDir: process.cwd(), settingsManager: pi.SettingsManager.inMemory(SETTINGS) }
  const resourceLoader = new pi.DefaultResourceLoader({ ...shared, ...BARE, systemPrompt: grant.role })
  await resourceLoader.reload()
  const customTools = grant.tools.map((name) => ({
    name,
    label: name,
    description: name,
    parameters: TOOL_PARAMETERS,
    execute: async (id: string, args: unknown) => ({
      content: [{ type: 'text', text: await tool({ id, name, args: JSON.stringify(args) }, { session }) }],
    }),
  }))
  const created = await pi.createAgentSession({
    ...shared,
    resourceLoader,
    customTools,
    tools: grant.tools,
    model,
    modelRuntime,
    sessionManager: pi.SessionManager.continueRecent(cwd, join(dataDir, session)),
  })
  return created.session
}
