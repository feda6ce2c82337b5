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
const { session } = await pi.createAgentSession({
  settingsManager,
  resourceLoader,
  tools: [],
  authStorage: pi.AuthStorage.inMemory({ loopback: { type: 'api_key', key: 'none' } }),
  model: {
    id: 'm',
    api: 'openai-completions',
    provider: 'loopback',
    baseUrl: modelUrl,
    input: ['text'],
    cost,
    contextWindow: 1e6,
  },
  sessionManager: pi.SessionManager.continueRecent(dataDir, dataDir),
})
await session.prompt(text)
console.log('answered')
