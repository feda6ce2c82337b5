import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'
import { configured, PORT, workerdCommand } from '../../adapters/cloudflare-workerd.ts'
import type { Untyped } from '../../adapters/untyped.ts'
import { runtimeFolder } from '../../engine/targets/own-files.ts'
import { packagesFrom } from '../../engine/targets/packages.ts'
import { printed } from '../../engine/targets/programs.ts'
import { confirm, home, requests, requestWith, start, urls } from './setting.ts'

const packages = packagesFrom([runtimeFolder('cloudflare')], [])
const worker = fileURLToPath(new URL('cloudflare-worker.mjs', import.meta.url))
const config = await configured(packages, readFileSync(worker, 'utf8'), worker)
const command = workerdCommand(packages, config, { ...urls, dataDir: join(home, 'data') })

interface Life {
  program: ReturnType<typeof start>
  /** Takes an object's name, a method and its arguments. */
  call(...body: unknown[]): Promise<Untyped>
  submit(name: string, text: string): Promise<unknown>
  turn(name: string, text: string): Promise<unknown>
  rest(name: string): Promise<void>
}

async function life(): Promise<Life> {
  const program = start(...command, { MODEL_URL: urls.modelUrl })
  const url = `http://127.0.0.1:${await printed(program, PORT)}`
  const call = async (...body: unknown[]): Promise<Untyped> =>
    (await fetch(url, { method: 'POST', body: JSON.stringify(body) })).json()
  const submit = (name: string, text: string): Promise<unknown> =>
    call(name, 'submitMessages', [{ id: text, role: 'user', parts: [{ type: 'text', text }] }], { submissionId: text })
  const turn = (name: string, text: string): Promise<unknown> =>
    submit(name, text).then(() => call(name, 'waitForSubmission', text))
  /** An object has an alarm for as long as it has work. */
  async function rest(name: string): Promise<void> {
    do await sleep(200)
    while (await call(name, 'hasAlarm'))
  }
  return { program, call, submit, turn, rest }
}

const timesSent = (text: string): number =>
  requests.filter(({ messages }) => messages.some((message) => message.text === text)).length
const resultsSent = (): string => `${requests.at(-1)?.messages.flatMap(({ callId }) => callId ?? [])}`

const first = await life()
await first.turn('asking-two', 'CALL TWO')
await first.call('asking-two', 'allow')
await requestWith('a result')
const order = resultsSent()
await first.turn('asking-two', 'the next turn')
confirm(
  'conversation-is-kept',
  'the result of an allowed call comes after that of its sibling, and in the next turn before it',
  order === 'call_2,call_1' && resultsSent() === 'call_1,call_2',
)

await first.turn('shared', 'before both')
const twin = await life()
await twin.turn('shared', 'to the second process')
await first.turn('shared', 'to the first process')
await twin.program.crash()

await first.submit('queue', 'cut off: HANG')
await requestWith('cut off')
await first.submit('queue', 'queued: WAIT')

await first.submit('delegating', 'cancelled: CALL')
await requestWith('the task')
const { outcome } = await first.call('delegating', 'cancelSubmission', 'cancelled: CALL')

await first.turn('asking-one', 'denied: CALL')
const frozen = printed(first.program, /frozen/)
first.call('asking-one', 'denyAndFreeze').catch(() => {})
await frozen
await first.program.crash()

const second = await life()
await second.call('queue', 'getMessages')
await requestWith('queued: WAIT')
await second.turn('queue', 'a third')
await second.rest('queue')
confirm(
  'recovery-converges',
  'two later turns overtake the recovery of one that a kill cut off. It stays "running", and the object has no work left',
  (await second.call('queue', 'inspectSubmission', 'cut off: HANG')).status === 'running',
)

await second.rest('asking-one')
const transcript = JSON.stringify(await second.call('asking-one', 'getMessages'))
confirm(
  'accepted-is-answered',
  'after a kill, a denial is stored and its turn never goes on',
  transcript.includes('output-denied') && timesSent('denied: CALL') === 1,
)

await second.call('delegating', 'getMessages')
for (let tries = 0; tries < 600 && timesSent('the task: HANG') < 2; tries++) await sleep(100)
confirm(
  'cancelled-stays-cancelled',
  'a cancel is acknowledged before it reaches the sub-agent, and after a kill the sub-agent goes on',
  outcome === 'cancelled' && timesSent('the task: HANG') > 1,
)

await second.turn('shared', 'after both')
const { text } = await requestWith('after both')
confirm(
  'one-writer',
  'two processes on one folder each complete a turn, and after a restart the conversation has only one of them',
  text.includes('to the first process') !== text.includes('to the second process'),
)
await second.program.crash()
