import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { CODEX_ENV, codexConfig } from '../../adapters/codex-config.ts'
import type { Untyped } from '../../adapters/untyped.ts'
import { type Rpc, rpcOver } from '../../engine/targets/programs.ts'
import { confirm, everSent, home, installed, requestWith, start, urls } from './setting.ts'

writeFileSync(join(home, 'config.toml'), codexConfig(urls.modelUrl, 'm'))
const say = (text: string): object => ({ input: [{ type: 'text', text }] })

async function life(use: (call: Rpc) => Promise<void>): Promise<void> {
  const codex = start(process.execPath, [installed('@openai/codex/bin/codex.js'), 'app-server'], {
    ...CODEX_ENV,
    CODEX_HOME: home,
  })
  const call = rpcOver(codex, async () => undefined)
  await call('initialize', { clientInfo: { name: 'confirm', version: '1' } })
  await use(call)
  await sleep(1000)
  await codex.crash()
}

let threadId = ''
await life(async (call) => {
  threadId = (await call<Untyped>('thread/start', {})).thread.id
  const { turn } = await call<Untyped>('turn/start', { threadId, ...say('first HANG') })
  await requestWith('first')
  await call('turn/steer', { threadId, expectedTurnId: turn.id, ...say('the steer') })
})
await life(async (call) => {
  await call('thread/resume', { threadId })
  await call('turn/start', { threadId, ...say('second') })
  await requestWith('second')
})
confirm('accepted-is-not-lost', 'an acknowledged steer never reaches the model after a kill', !everSent('the steer'))
const { text } = await requestWith('second')
confirm(
  'receipt-is-durable',
  'it is not in the conversation, although the prompt before it is',
  text.includes('first') && !text.includes('the steer'),
)
