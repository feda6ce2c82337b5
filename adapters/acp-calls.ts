import { TOOLS } from '../model/grants.ts'
import type { ToolCall } from '../model/vocabulary.ts'

/** The name under which the agent gets our MCP server. */
export const SERVER = 'steerproof'

/** What an agent says of a tool call. Each report need hold only what has changed. */
export interface CallReport {
  toolCallId: string
  name?: string | null
  title?: string | null
  kind?: string | null
  rawInput?: unknown
  content?: { content?: { text?: string } }[] | null
}

const CALLED: readonly string[] = [TOOLS.lookup, TOOLS.deploy, TOOLS.publish]
const FILLERS = ['', 'mcp', 'server', 'tool']

const latest = (reports: readonly CallReport[], field: 'name' | 'title' | 'kind'): string | undefined =>
  reports.findLast((report) => report[field])?.[field] ?? undefined

export const labelOf = (reports: readonly CallReport[]): string =>
  latest(reports, 'name') ?? latest(reports, 'title') ?? ''

/** Agents spell an MCP tool in many ways. The words must be our server, one of its tools, and nothing else. */
function toolNamedBy(text: string): string | undefined {
  const words = text
    .toLowerCase()
    .split(/[ _.:/()-]/)
    .filter((word) => !FILLERS.includes(word))
  return words.length === 2 && words.includes(SERVER) ? CALLED.find((tool) => words.includes(tool)) : undefined
}

/**
 * Which of our tools the call is for, if any. Some agents name the server only in the call's id, before the model's own.
 * A shell command or a path could read like one of our tools, but has a kind of its own.
 */
export function ourToolIn(reports: readonly CallReport[]): string | undefined {
  if ((latest(reports, 'kind') ?? 'other') !== 'other') return undefined
  return toolNamedBy(labelOf(reports)) ?? toolNamedBy(reports[0]?.toolCallId.replace(/call_[\d_]+$/, '') ?? '')
}

/** The call as a person is shown it: in its input, its text or its title. The scripted model puts the id into the arguments. */
export function shownCall(name: string, reports: readonly CallReport[]): ToolCall | undefined {
  const texts = reports.flatMap(({ title, content, rawInput }) => [
    (title ?? '').replace(/^\w+\(note: (\w+)\)$/, '{"note":"$1"}'),
    ...(content ?? []).map((part) => part.content?.text ?? ''),
    JSON.stringify(rawInput ?? {}),
  ])
  const [args, id] = texts.map((text) => /\{[^{}]*"note":\s*"([^"]*)"[^{}]*\}/.exec(text)).findLast(Boolean) ?? []
  return args === undefined || id === undefined ? undefined : { id, name, args }
}

/** Passes each line of MCP on to the URL in its argument. */
const BRIDGE = `require('node:readline').createInterface({ input: process.stdin }).on('line', async (body) => {
  const answer = await (await fetch(process.argv[1], { method: 'POST', body })).text()
  if (answer) console.log(answer)
})`

/** Our tools, for `session/new`. Each agent must be able to start a server, and only some can reach one by HTTP. */
export const mcpServerFor = (url: string, hasHttp: boolean): object =>
  hasHttp
    ? { type: 'http', name: SERVER, url, headers: [] }
    : { name: SERVER, command: process.execPath, args: ['-e', BRIDGE, url], env: [] }
