// One life of pi with nothing of steerproof in it: open the session, send one prompt, and say when it is answered.
const [modelUrl, dataDir, text, entry] = process.argv.slice(2)
const pi = await import(entry)
const settingsManager = pi.SettingsManager.inMemory()
const resourceLoader = new pi.DefaultResourceLoader({
  cwd: dataDir,
  agentDir: dataDir,
  settingsManager,
  noContextFiles: true,
})
await resourceLoader.reload()
const cost = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 }
const model = { id: 'm', name: 'm', input: ['text'], cost, contextWindow: 1e6, maxTokens: 1000 }
const credentials = { read: async () => undefined, list: async () => [] }
const modelRuntime = await pi.ModelRuntime.create({ credentials, modelsPath: null, refreshOnCreate: false })
modelRuntime.registerProvider('loopback', {
  api: 'openai-completions',
  baseUrl: modelUrl,
  apiKey: 'none',
  models: [model],
})
const { session } = await pi.createAgentSession({
  settingsManager,
  resourceLoader,
  tools: [],
  modelRuntime,
  model: modelRuntime.getModel('loopback', 'm'),
  sessionManager: pi.SessionManager.continueRecent(dataDir, dataDir),
})
await session.prompt(text)
console.log('answered')
