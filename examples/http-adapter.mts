import { fileURLToPath } from 'node:url'
import { accepted, defineAdapter, printed, rejected, spawnRuntime } from 'steerproof'

const SERVER = fileURLToPath(new URL('./example-server.mjs', import.meta.url))

export default defineAdapter({
  name: 'my-server',
  version: '0.0.0',
  // What the runtime can do, and what this adapter lets steerproof see. If your server has its own prompt and tools,
  // add `fixedPrompt: 'a phrase from its system prompt'`, and take 'tool' out of `shows`.
  traits: {
    kinds: ['prompt', 'steer'],
    steer: 'live',
    ids: false,
    offers: false,
    interrupts: false,
    resumes: false,
    shows: ['client', 'model', 'tool'],
  },
  // Rules or profiles that must hold. All others are judged too, and do not fail the run.
  claims: [{ rule: 'core' }],
  inspects: 'server',

  // Called at each start. A crash kills the server too, and `dataDir` holds what it left.
  async start({ dataDir, modelUrl, mcpUrl }) {
    const env = { DATA_DIR: dataDir, OPENAI_BASE_URL: modelUrl, MCP_URL: mcpUrl }
    // Several copies run at once, so the server must take a free port, and print it.
    const origin = await printed(spawnRuntime(process.execPath, [SERVER], env), /http:\/\/127\.0\.0\.1:\d+/)

    async function call(path: string, body: object = {}): Promise<number> {
      const response = await fetch(origin + path, { method: 'POST', body: JSON.stringify(body) })
      const text = await response.text()
      if (response.status >= 500) throw new Error(`${path}: HTTP ${response.status}: ${text}`)
      return response.status
    }

    return {
      async open(session, { model, role, tools }) {
        await call(`/sessions/${session}/open`, { model, system: role, allowed: tools })
      },
      // Return when the server acknowledges the input. Do not wait for the turn, and do not retry.
      async send({ session, kind, text }) {
        const status = await call(`/sessions/${session}/messages`, { text, steer: kind === 'steer' })
        return status < 300 ? accepted : rejected(`HTTP ${status}`)
      },
      // Resolve when no turn runs. If your server has no call that waits, poll its status here.
      idle: (session) => call(`/sessions/${session}/wait`),
    }
  },
})
