import { lifeOf } from './pi-life.ts'
import { confirm, everSent, requestWith } from './setting.ts'

// All three load at once. Each opens a session only when it is first called for it.
const first = lifeOf('pi', ['pi-coding-agent'], true)
const rival = lifeOf('pi', ['pi-coding-agent'])
const last = lifeOf('pi', ['pi-coding-agent'])

await first.call('prompt', 'shared', 'while alone')
confirm('survives-power-loss', 'a message is answered, and no write of it is synced', !first.isSynced('while alone'))
await rival.call('prompt', 'shared', 'to the newer')
await first.call('prompt', 'shared', 'to the older')

void first.call('prompt', 'steered', 'HANG')
await requestWith('HANG')
const steerReceipt = await first.call('prompt', 'steered', 'the steer', 'steer')
await first.call('untilResult', 'stalled', 'CALL TWO')
await first.call('prompt', 'killed', 'an earlier turn')
const receipt = await first.call('dieAtReceipt', 'killed', 'the last words')
await Promise.all([first.crash(), rival.crash()])

/** What the model is sent when a new process goes on with the session. */
async function afterRestart(session: string): Promise<string> {
  await last.call('prompt', session, `go on with ${session}`)
  return (await requestWith(`go on with ${session}`)).text
}

const killed = await afterRestart('killed')
confirm(
  'receipt-is-durable',
  'after a kill at the receipt of a prompt, the earlier turn is in the conversation, and the prompt is not',
  receipt === 'started' && killed.includes('an earlier turn') && !killed.includes('the last words'),
)
const steered = await afterRestart('steered')
confirm(
  'accepted-is-not-lost',
  'neither that prompt nor a steer that was queued before the kill ever reaches the model',
  steerReceipt === 'queued' && steered.includes('HANG') && !everSent('the steer') && !everSent('the last words'),
)
const stalled = await afterRestart('stalled')
confirm(
  'finished-tools-are-kept',
  'a result that waits for its sibling is not stored',
  stalled.includes('CALL TWO') && !stalled.includes('found it'),
)
const shared = await afterRestart('shared')
confirm(
  'one-writer',
  'two processes take input for one session, and the turn of one is left out of the conversation',
  shared.includes('to the older') && everSent('to the newer') && !shared.includes('to the newer'),
)
await last.crash()
