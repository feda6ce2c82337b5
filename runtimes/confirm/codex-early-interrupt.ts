import { readFileSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { life, say, slowWrites } from './codex-server.ts'
import { confirm, everSent, requestWith } from './setting.ts'

// Writes to the thread's file are made slow, so that the interrupt falls between the message's record and its request.
await life(async ({ call, next, pid }) => {
  const { id: threadId, path } = (await call('thread/start', {})).thread
  await Promise.all([next('turn/completed'), call('turn/start', { threadId, ...say('opening') })])
  await slowWrites(pid, path, 'delay_exit=500ms')
  const { turn } = await call('turn/start', { threadId, ...say('withdrawn') })
  while (!readFileSync(path, 'utf8').includes('withdrawn')) await sleep(10)
  await call('turn/interrupt', { threadId, turnId: turn.id })
  const wasSent = everSent('withdrawn')
  await call('turn/start', { threadId, ...say('the next prompt') })
  const { text } = await requestWith('the next prompt')
  confirm(
    'cancelled-stays-cancelled',
    'a message that is interrupted before its first request goes to the model with the next prompt',
    !wasSent && text.includes('withdrawn'),
  )
})
