import { randomUUID } from 'node:crypto'
import { EventEmitter } from 'node:events'
import { mkdirSync, writeFileSync } from 'node:fs'
import { delimiter, dirname, join } from 'node:path'
import { createInterface } from 'node:readline'
import { Readable } from 'node:stream'
import { type Context, rejected } from '../engine/targets/adapter.ts'
import { printed, spawnRuntime } from '../engine/targets/programs.ts'
import { GRANTS } from '../model/grants.ts'
import type { Grant, Receipt } from '../model/vocabulary.ts'
import { until } from './until.ts'
import type { Untyped } from './untyped.ts'

const SWITCHED_OFF =
  'AUTOUPDATE MODELS_FETCH LSP_DOWNLOAD DEFAULT_PLUGINS CLAUDE_CODE EXTERNAL_SKILLS PROJECT_CONFIG EMBEDDED_WEB_UI FFF AUTOCOMPACT'

export const OPENCODE_ENV: Record<string, string> = {
  ...Object.fromEntries(SWITCHED_OFF.split(' ').map((name) => [`OPENCODE_DISABLE_${name}`, '1'])),
  OPENCODE_PURE: '1',
  OPENCODE_EXPERIMENTAL_DISABLE_FILEWATCHER: 'true',
  npm_config_offline: 'true',
}

/** opencode keeps a grant as an agent. Ours are named after their models. */
export const agentFor = ({ model }: Pick<Grant, 'model'>): string => `agent-${model}`

const agentOf = ({ model, role, tools, needsApproval = [] }: Grant): object => ({
  mode: 'primary',
  model: `loopback/${model}`,
  prompt: role,
  permission: {
    '*': 'deny',
    ...Object.fromEntries(tools.map((name) => [`engine_${name}`, needsApproval.includes(name) ? 'ask' : 'allow'])),
  },
})

/** The files of an opencode that contacts nothing but the loopback model, by their paths in its home. */
function opencodeFiles({
  modelUrl,
  mcpUrl,
  defaults,
}: Pick<Context, 'modelUrl' | 'mcpUrl' | 'defaults'>): Record<string, string> {
  const grants = Object.values(GRANTS)
  const models = Object.fromEntries(
    grants.map(({ model }) => [model, { tool_call: true, limit: { context: 1e6, output: 1000 } }]),
  )
  const only = (effect: string, resource: string): object => ({ action: 'provider.use', effect, resource })
  const config = {
    ...{ autoupdate: false, snapshot: false, lsp: false, formatter: false, share: 'disabled', server: { mdns: false } },
    enabled_providers: ['loopback'],
    experimental: { policies: [only('deny', '*'), only('allow', 'loopback')] },
    permission: { webfetch: 'deny', websearch: 'deny' },
    provider: {
      loopback: { npm: '@ai-sdk/openai-compatible', options: { baseURL: modelUrl, apiKey: 'none' }, models },
    },
    model: `loopback/${defaults.model}`,
    default_agent: agentFor(defaults),
    agent: {
      title: { disable: true },
      ...Object.fromEntries(grants.map((grant) => [agentFor(grant), agentOf(grant)])),
    },
    mcp: { engine: { type: 'remote', url: mcpUrl, oauth: false } },
  }
  return {
    '.config/opencode/opencode.json': JSON.stringify(config),
    // Two downloads have no switch. It skips its plugin package if that looks installed, and ripgrep if there is an `rg`.
    '.config/opencode/node_modules/.keep': '',
    '.config/opencode/package-lock.json': JSON.stringify({
      packages: { '': { dependencies: { '@opencode-ai/plugin': '*' } } },
    }),
    'bin/rg': '#!/bin/sh\nexit 1\n',
  }
}

export function writeOpencodeFiles(home: string, context: Parameters<typeof opencodeFiles>[0]): void {
  for (const [path, text] of Object.entries(opencodeFiles(context))) {
    mkdirSync(dirname(join(home, path)), { recursive: true })
    writeFileSync(join(home, path), text, { mode: 0o700 })
  }
}

export type Api = (path: string, body?: object) => Promise<{ status: number; data: Untyped }>

export interface Opencode {
  api: Api
  until(events: RegExp, test: () => Promise<boolean>): Promise<void>
}

export async function startOpencode(context: Context, eventsPath: string): Promise<Opencode> {
  const home = context.dataDir
  writeOpencodeFiles(home, context)
  const program = join(context.packages.find(`opencode-${process.platform}-${process.arch}`).folder, 'bin/opencode')
  const password = randomUUID()
  const env = { HOME: home, PATH: join(home, 'bin') + delimiter + process.env.PATH, OPENCODE_SERVER_PASSWORD: password }
  const server = spawnRuntime(program, ['serve', '--hostname', '127.0.0.1', '--port', '0'], env)
  const origin = await printed(server, /http:\/\/127\.0\.0\.1:\d+/)
  const headers = { 'content-type': 'application/json', authorization: `Basic ${btoa(`opencode:${password}`)}` }
  const stream = await fetch(origin + eventsPath, { headers })
  if (!stream.ok || !stream.body) throw new Error(`opencode answered ${eventsPath} with HTTP ${stream.status}`)
  const news = new EventEmitter().setMaxListeners(0)
  // An event only says when to ask. If the stream breaks, `until` still asks after each silence.
  createInterface({ input: Readable.fromWeb(stream.body) })
    .on('line', (line) => {
      for (const [, type] of line.matchAll(/"type":"([^"]*)"/g)) news.emit('event', type)
    })
    .on('error', () => {})
  return {
    async api(path, body) {
      const response = await fetch(origin + path, {
        headers,
        ...(body && { method: 'POST', body: JSON.stringify(body) }),
      })
      const text = await response.text()
      return { status: response.status, data: text && JSON.parse(text) }
    },
    until: (events, test) => until(news, events, test),
  }
}

export function receiptFor({ status, data }: Awaited<ReturnType<Api>>): Receipt {
  if (status < 300) return { status: 'accepted' }
  if (status === 409) return { status: 'conflict' }
  if (status < 500) return rejected(`HTTP ${status}`)
  throw new Error(`HTTP ${status}: ${JSON.stringify(data)}`)
}
