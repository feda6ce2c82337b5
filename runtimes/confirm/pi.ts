import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { setTimeout as sleep } from 'node:timers/promises'
import { confirm, everSent, home, installed, requestWith, start, urls } from './setting.ts'

const agentDir = join(home, 'agent')
mkdirSync(agentDir)
const provider = { baseUrl: urls.modelUrl, api: 'openai-completions', apiKey: 'none', models: [{ id: 'm' }] }
writeFileSync(join(agentDir, 'models.json'), JSON.stringify({ providers: { loopback: provider } }))
const file = join(home, 'session.jsonl')

/** One life of pi in its RPC mode. Each command is sent once the one before is acknowledged and has had its time. */
async function life(...commands: [type: string, message: string][]): Promise<void> {
  const args = [
    '--mode',
    'rpc',
    '--no-tools',
    '--no-context-files',
    '--provider',
    'loopback',
    '--model',
    'm',
    '--session',
    file,
  ]
  const env = { PI_CODING_AGENT_DIR: agentDir, PI_OFFLINE: '1', PI_TELEMETRY: '0', PI_SKIP_VERSION_CHECK: '1' }
  const pi = start(process.execPath, [installed('@mariozechner/pi-coding-agent/dist/cli.js'), ...args], env)
  const lines = createInterface({ input: pi.stdout })[Symbol.asyncIterator]()
  for (const [type, message] of commands) {
    pi.stdin.write(`${JSON.stringify({ type, message })}\n`)
    let line: { type?: string; success?: boolean } = {}
    while (line.type !== 'response') line = JSON.parse((await lines.next()).value)
    if (!line.success) throw new Error(`pi refused ${message}`)
    if (type === 'prompt') await requestWith(message)
    await sleep(500)
  }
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
