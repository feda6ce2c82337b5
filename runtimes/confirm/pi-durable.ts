import { MODULES } from '../../adapters/pi-durable-harness.ts'
import { type Life, lifeOf } from './pi-life.ts'
import { confirm, everSent, requestWith } from './setting.ts'

async function turn({ call }: Life, session: string, id: string, text: string): Promise<unknown> {
  const receipt = await call('submit', session, id, text)
  await call('idle', session)
  return receipt
}

const first = lifeOf('pi-durable', MODULES, true)

const original = await turn(first, 'main', 'once', 'the first payload')
confirm('survives-power-loss', 'a message is answered, and no write of it is synced', !first.isSynced('first payload'))
const isSame = (await turn(first, 'main', 'once', 'another payload')) === original && !everSent('another payload')

await first.call('submit', 'main', 'held', 'HANG')
await requestWith('HANG')
const isRejected = (await first.call('submit', 'main', 'refused', 'sent twice')) === 'ConversationBusy'
await first.call('abort', 'main')
const isAdmitted = typeof (await turn(first, 'main', 'refused', 'sent twice')) === 'number'
confirm(
  'resend-is-duplicate',
  'a rejected id is admitted when it comes again, and a known id with another payload is no conflict',
  isRejected && isAdmitted && isSame,
)
confirm('rejected-never-runs', 'a rejected input runs when it is sent again', isRejected && everSent('sent twice'))
await first.crash()
