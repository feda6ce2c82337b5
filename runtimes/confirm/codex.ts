import { once } from 'node:events'
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { CODEX_ENV, codexConfig } from '../../adapters/codex-config.ts'
import { printed } from '../../engine/targets/programs.ts'
import { afterRestart, life, SERVE, say, slowWrites } from './codex-server.ts'
import { confirm, everSent, home, requestWith, start, urls } from './setting.ts'
import { watchingSyncs } from './syncs.ts'

const steered: string = await life(async ({ call }) => {
  const threadId = (await call('thread/start', {})).thread.id
  const { turn } = await call('turn/start', { threadId, ...say('first HANG') })
  await requestWith('first')
  await call('turn/steer', { threadId, expectedTurnId: turn.id, ...say('the steer') })
  await sleep(1000)
  return threadId
})
const watched = watchingSyncs(...SERVE)
const { text } = await afterRestart(steered, watched.command)
confirm(
  'survives-power-loss',
  'a prompt that has reached the model is not synced',
  !watched.isSynced(`after ${steered}`),
)
confirm('accepted-is-not-lost', 'an acknowledged steer never reaches the model after a kill', !everSent('the steer'))
confirm(
  'receipt-is-durable',
  'it is not in the conversation, although the prompt before it is',
  text.includes('first') && !text.includes('the steer'),
)

// An interrupt pauses the queue. Writes to the thread's file are then made slow, and the kill comes once the queue is empty.
const dequeued: string = await life(async ({ call, pid }) => {
  const { id: threadId, path } = (await call('thread/start', {})).thread
  const { turn } = await call('turn/start', { threadId, ...say('running HANG') })
  await requestWith('running')
  await call('thread/queue/add', { threadId, clientUserMessageId: 'next', ...say('the queued one') })
  await call('turn/interrupt', { threadId, turnId: turn.id })
  await slowWrites(pid, path, 'delay_enter=20s')
  await call('thread/queue/start', { threadId })
  while ((await call('thread/queue/list', { threadId })).data.length > 0) await sleep(20)
  return threadId
})
const later = await afterRestart(dequeued)
confirm(
  'accepted-is-not-lost',
  'a message leaves the durable queue before the thread has it, so a kill loses it',
  later.text.includes('running') && !everSent('the queued one'),
)

const halfDone: string = await life(async ({ call, next }) => {
  const dynamicTools = [{ type: 'function', name: 'lookup', description: 'lookup', inputSchema: { type: 'object' } }]
  const { id: threadId, path } = (await call('thread/start', { dynamicTools })).thread
  await Promise.all([next('item/tool/call'), call('turn/start', { threadId, ...say('CALL THREE') })])
  while (!readFileSync(path, 'utf8').includes('function_call_output')) await sleep(20)
  return threadId
})
const order = (await afterRestart(halfDone)).messages.flatMap(({ callId, calls = [] }) =>
  callId ? [`result of ${callId}`] : calls.map(({ id }) => id),
)
const isSplit = order.join() === 'call_1,call_2,result of call_2,call_3,result of call_3,result of call_1'
for (const rule of ['requests-are-well-formed', 'recovery-converges'])
  confirm(rule, "after a kill among one reply's calls, results for the others come between a call and its own", isSplit)

await life(async ({ call }) => {
  const { thread } = await call('thread/start', {})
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
const [command, env] = [SERVE.flat(), { ...CODEX_ENV, CODEX_HOME: fresh }]
const killAtLook = ['-f', '-o', '/dev/null', '-P', join(fresh, 'sessions'), '-e', 'inject=getdents64:signal=KILL']
await once(start('strace', [...killAtLook, ...command], env), 'close')
const again = start('sh', ['-c', '"$@" 2>&1', 'sh', ...command], env)
again.stdin.write('{"id":1,"method":"initialize","params":{"clientInfo":{"name":"confirm","version":"1"}}}\n')
const outcome = await printed(again, /backfill is running|"result"/)
await again.crash()
confirm('recovery-converges', 'after a kill in its first start, it waits for its dead self', outcome !== '"result"')

await import('./codex-full-disk.ts')
await import('./codex-early-interrupt.ts')
