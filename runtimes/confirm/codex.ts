import { once } from 'node:events'
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { CODEX_ENV, codexConfig } from '../../adapters/codex-config.ts'
import type { Untyped } from '../../adapters/untyped.ts'
import { printed, type Rpc, rpcOver } from '../../engine/targets/programs.ts'
import { confirm, everSent, home, installed, requestWith, start, urls } from './setting.ts'
import { watchingSyncs } from './syncs.ts'

writeFileSync(join(home, 'config.toml'), codexConfig(urls.modelUrl, 'm'))
const launcher = installed('codex', '@openai/codex/bin/codex.js')
const SERVE: [string, string[]] = [process.execPath, [launcher, 'app-server']]
const say = (text: string): object => ({ input: [{ type: 'text', text }] })

async function life(use: (call: Rpc) => Promise<void>, command = SERVE): Promise<void> {
  const codex = start(...command, { ...CODEX_ENV, CODEX_HOME: home })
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
const watched = watchingSyncs(...SERVE)
await life(async (call) => {
  await call('thread/resume', { threadId })
  await call('turn/start', { threadId, ...say('the next prompt') })
  await requestWith('the next prompt')
}, watched.command)
confirm(
  'survives-power-loss',
  'a prompt that has reached the model is never synced',
  !watched.isSynced('the next prompt'),
)
confirm('accepted-is-not-lost', 'an acknowledged steer never reaches the model after a kill', !everSent('the steer'))
const { text } = await requestWith('the next prompt')
confirm(
  'receipt-is-durable',
  'it is not in the conversation, although the prompt before it is',
  text.includes('first') && !text.includes('the steer'),
)

await life(async (call) => {
  const { thread } = await call<Untyped>('thread/start', {})
  const halfFace = call('turn/start', { threadId: thread.id, ...say('half \ud83d of a face') }).then(
    () => 'answered',
    () => 'answered',
  )
  await call('thread/start', {})
  const outcome = await Promise.race([halfFace, sleep(2000)])
  confirm('recovery-converges', 'a call with a lone surrogate gets no answer, although a later one does', !outcome)
})

// On its first start, Codex notes that it is indexing its sessions, and then looks for them. It is killed at that look.
const fresh = join(home, 'fresh')
mkdirSync(join(fresh, 'sessions'), { recursive: true })
writeFileSync(join(fresh, 'config.toml'), codexConfig(urls.modelUrl, 'm'))
const [command, env] = [[process.execPath, launcher, 'app-server'], { ...CODEX_ENV, CODEX_HOME: fresh }]
const killAtLook = ['-f', '-o', '/dev/null', '-P', join(fresh, 'sessions'), '-e', 'inject=getdents64:signal=KILL']
await once(start('strace', [...killAtLook, ...command], env), 'close')
const again = start('sh', ['-c', '"$@" 2>&1', 'sh', ...command], env)
again.stdin.write('{"id":1,"method":"initialize","params":{"clientInfo":{"name":"confirm","version":"1"}}}\n')
const outcome = await printed(again, /backfill is running|"result"/)
await again.crash()
confirm('recovery-converges', 'after a kill in its first start, it waits for its dead self', outcome !== '"result"')

await import('./codex-full-disk.ts')
