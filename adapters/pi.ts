import { basename, dirname, join } from 'node:path'
import { accepted, defineAdapter, queued, rejected, TOOL_PARAMETERS } from '../engine/adapter.ts'
import type { Untyped } from './untyped.ts'

const PACKAGE = '@mariozechner/pi-coding-agent'
const QUEUEING = 'docs/sdk.md, "Prompting and Message Queueing"'

export default defineAdapter({
  name: 'pi',
  version: { of: [PACKAGE] },
  configuration: 'SDK, JSONL session files, no built-in tools, no compaction, no retries',
  env: { PI_OFFLINE: '1', PI_TELEMETRY: '0', PI_SKIP_VERSION_CHECK: '1' },
  traits: {
    kinds: ['prompt', 'followUp', 'steer', 'cancel'],
    steer: 'live',
    ids: false,
    offers: false,
    interrupts: false,
    resumes: false,
    shows: ['client', 'model', 'tool', 'output'],
  },
  claims: [{ rule: 'rejected-never-runs', source: QUEUEING }],

  async start({ packages, dataDir, modelUrl, tool, showAppends, ended, delivered }) {
    showAppends((path) => (path.startsWith(dataDir) ? basename(dirname(path)) : undefined))
    const pi = await packages.load<Untyped>(PACKAGE)
    const sessions = new Map<
      string,
      { agent: Untyped; runs: Promise<unknown>[]; turn?: string; waiting: Map<string, string> }
    >()
    return {
      async open(session, { model: id, role, tools }) {
        const cwd = process.cwd()
        const settingsManager = pi.SettingsManager.inMemory({
          compaction: { enabled: false },
          retry: { enabled: false },
        })
        const bare = {
          noExtensions: true,
          noSkills: true,
          noPromptTemplates: true,
          noThemes: true,
          noContextFiles: true,
        }
        const resourceLoader = new pi.DefaultResourceLoader({
          cwd,
          agentDir: cwd,
          settingsManager,
          systemPrompt: role,
          ...bare,
        })
        await resourceLoader.reload()
        const authStorage = pi.AuthStorage.inMemory({ loopback: { type: 'api_key', key: 'none' } })
        const cost = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 }
        const limits = { input: ['text'], reasoning: false, cost, contextWindow: 1e6, maxTokens: 1000 }
        const { session: agent } = await pi.createAgentSession({
          cwd,
          settingsManager,
          resourceLoader,
          authStorage,
          tools,
          model: { id, name: id, api: 'openai-completions', provider: 'loopback', baseUrl: modelUrl, ...limits },
          sessionManager: pi.SessionManager.continueRecent(cwd, join(dataDir, session)),
          customTools: tools.map((name) => ({
            name,
            label: name,
            description: name,
            parameters: TOOL_PARAMETERS,
            execute: async (id: string, args: unknown) => ({
              content: [{ type: 'text', text: await tool({ id, name, args: JSON.stringify(args) }, { session }) }],
            }),
          })),
        })
        const waiting = new Map<string, string>()
        const inRun: string[] = []
        agent.subscribe(({ type, message, messages }: Untyped) => {
          const id =
            type === 'message_end' &&
            message.role === 'user' &&
            [...waiting].find(([, text]) => text === message.content[0].text)?.[0]
          if (id && waiting.delete(id) && inRun.push(id)) delivered(session, id)
          if (type !== 'agent_end') return
          const { stopReason, content } = messages.at(-1)
          const outcome = stopReason === 'error' ? 'failed' : stopReason === 'aborted' ? 'aborted' : 'completed'
          for (const input of inRun.splice(0)) ended(session, input, outcome, content[0]?.text)
        })
        sessions.set(session, { agent, runs: [], waiting })
      },

      send({ id, kind, session, text, fields, target }) {
        const open = sessions.get(session)
        if (!open) throw new Error(`no session ${session}`)
        const { agent } = open
        if (kind === 'cancel') {
          // `abort` names no turn, so it only stands for a cancel of the one that runs.
          return agent.isStreaming && open.turn === target ? agent.abort().then(() => accepted) : { status: 'unknown' }
        }
        return new Promise((resolve) => {
          const isBusy = agent.isStreaming
          const preflightResult = (isTaken: boolean): void => {
            if (isTaken) open.waiting.set(id, text)
            if (isTaken && !isBusy) open.turn = id
            resolve(isTaken ? (isBusy ? queued : accepted) : rejected('preflight'))
          }
          const run = agent.prompt(text, {
            ...fields,
            streamingBehavior: kind === 'prompt' ? undefined : kind,
            preflightResult,
          })
          open.runs.push(run.catch(() => {}))
        })
      },

      async idle(session) {
        await Promise.all(sessions.get(session)?.runs ?? [])
        // pi saves messages from a chain of promises that ends a little after the run.
        await new Promise(setImmediate)
      },
    }
  },
})
