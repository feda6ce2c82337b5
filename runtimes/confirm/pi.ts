import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { setTimeout as sleep } from 'node:timers/promises'
import type { Untyped } from '../../adapters/untyped.ts'
import { confirm, everSent, home, installed, requestWith, start, urls } from './setting.ts'

const agentDir = join(home, 'agent')
mkdirSync(agentDir)
const provider = { baseUrl: urls.modelUrl, api: 'openai-completions', apiKey: 'none', models: [{ id: 'm' }] }
writeFileSync(join(agentDir, 'models.json'), JSON.stringify({ providers: { loopback: provider } }))

const extension = join(home, 'lookup.js')
writeFileSync(
  extension,
  `export default (pi) => pi.registerTool({ name: 'lookup', label: 'lookup', description: 'lookup', parameters: { type: 'object' },
    execute: async (id) => id === 'call_1' ? { content: [{ type: 'text', text: 'found it' }] } : new Promise(() => {}) })`,
)
let file = join(home, 'session.jsonl')

type Command = [type: string, message: string]

/** pi in its RPC mode. Each command is sent once the one before is acknowledged and has had its time. */
function started(): { send(...commands: Command[]): Promise<void>; crash(): Promise<unknown> } {
  const args = '--mode rpc --no-builtin-tools --no-context-files --provider loopback --model m'.split(' ')
  const env = { PI_CODING_AGENT_DIR: agentDir, PI_OFFLINE: '1', PI_TELEMETRY: '0', PI_SKIP_VERSION_CHECK: '1' }
  const cli = installed('pi', '@mariozechner/pi-coding-agent/dist/cli.js')
  const pi = start(process.execPath, [cli, ...args, '--extension', extension, '--session', file], env)
  const lines = createInterface({ input: pi.stdout })[Symbol.asyncIterator]()
  async function next(isWanted: (line: Untyped) => boolean): Promise<Untyped> {
    const line = JSON.parse((await lines.next()).value)
    return isWanted(line) ? line : next(isWanted)
  }
  async function send(...commands: Command[]): Promise<void> {
    for (const [type, message] of commands) {
      pi.stdin.write(`${JSON.stringify({ type, message })}\n`)
      if (!(await next((line) => line.type === 'response')).success) throw new Error(`pi refused ${message}`)
      if (type === 'prompt') await requestWith(message)
      if (type === 'prompt' && !message.includes('HANG'))
        await next((line) => /^(agent|tool_execution)_end$/.test(line.type))
      await sleep(500)
    }
  }
  return { send, crash: pi.crash }
}

async function life(...commands: Command[]): Promise<void> {
  const pi = started()
  await pi.send(...commands)
  await pi.crash()
}

await life(['prompt', 'first'], ['prompt', 'HANG'], ['steer', 'the steer'])
await life(['prompt', 'second'])
confirm('accepted-is-not-lost', 'an acknowledged steer never reaches the model after a kill', !everSent('the steer'))
const second = await requestWith('second')
confirm(
  'receipt-is-durable',
  'it is not in the conversation, although the earlier turn is',
  second.text.includes('first') && !second.text.includes('the steer'),
)

appendFileSync(file, '{"type":"message","id":"torn","mess')
await life(['prompt', 'third'])
await life(['prompt', 'fourth'])
const isLost =
  (await requestWith('third')).text.includes('first') && !(await requestWith('fourth')).text.includes('first')
confirm('stored-stays-stored', 'after a torn last line, one more turn and a reopen, the earlier turns are gone', isLost)
const repliesWith = async (text: string): Promise<number> =>
  (await requestWith(text)).messages.filter(({ role }) => role === 'assistant').length
confirm(
  'conversation-is-kept',
  'and so are their replies',
  (await repliesWith('fourth')) <= (await repliesWith('third')),
)

file = join(home, 'stalled.jsonl')
await life(['prompt', 'CALL TWO'])
await life(['prompt', 'after the stall'])
const afterStall = await requestWith('after the stall')
confirm(
  'finished-tools-are-kept',
  'a result that waits for its sibling is not stored',
  afterStall.text.includes('CALL TWO') && !afterStall.text.includes('found it'),
)

file = join(home, 'shared.jsonl')
const older = started()
await older.send(['prompt', 'alone'])
await life(['prompt', 'to the newer'])
await older.send(['prompt', 'to the older'])
await older.crash()
await life(['prompt', 'after both'])
const afterBoth = (await requestWith('after both')).text
confirm(
  'one-writer',
  'two processes take input for one session, and the turn of one is left out of the conversation',
  afterBoth.includes('to the older') && !afterBoth.includes('to the newer'),
)
