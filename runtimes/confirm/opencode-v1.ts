import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { text as textOf } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { writeOpencodeFiles } from '../../adapters/opencode-server.ts'
import type { Untyped } from '../../adapters/untyped.ts'
import { limitFiles } from '../../engine/storage/full-disk.ts'
import { GRANTS } from '../../model/grants.ts'
import { life, type Post, SERVE } from './opencode-server.ts'
import { confirm, everSent, home, requestWith, urls } from './setting.ts'
import { watchingSyncs } from './syncs.ts'

/** The loopback model, but for a reply that begins and never ends. */
const model = createServer(async (request, response) => {
  const body = await textOf(request)
  response.writeHead(200, { 'content-type': 'text/event-stream' })
  if (JSON.stringify(JSON.parse(body).messages.at(-1)).includes('STALL'))
    response.write(`data: ${JSON.stringify({ choices: [{ delta: { role: 'assistant', content: 'Do' } }] })}\n\n`)
  else response.end(await (await fetch(urls.modelUrl + request.url, { method: 'POST', body })).text())
}).unref()
await once(model.listen(0, '127.0.0.1'), 'listening')
const modelUrl = `http://127.0.0.1:${(model.address() as AddressInfo).port}`
writeOpencodeFiles(home, { ...urls, modelUrl, defaults: GRANTS.default })

const MAX_ATTEMPTS = 6

let [prompt, stalled] = ['', '']
const say = (text: string): object => ({ agent: 'agent-model-small', parts: [{ type: 'text', text }] })
async function losePrompt(post: Post, pid: number): Promise<void> {
  prompt = `/session/${(await post('/session', { title: 't' })).id}/prompt_async`
  stalled = `/session/${(await post('/session', { title: 't' })).id}`
  await post(`${stalled}/prompt_async`, say('STALL'))
  const hasText = ({ info, parts }: Untyped): boolean =>
    info.role === 'assistant' && parts.some(({ type }: Untyped) => type === 'text')
  for (let tries = 0; tries < 600 && !(await post(`${stalled}/message`)).some(hasText); tries++) await sleep(100)
  // On a busy machine the write would win its race with the kill. A full disk holds it back.
  limitFiles([pid], 0)
  await post(prompt, say('the lost prompt'))
}

// opencode ends at a failed write, and now and then before its answer has left. That attempt shows nothing.
for (let attempt = 1, isAnswered = false; !isAnswered; attempt++) {
  isAnswered = await life(losePrompt).then(
    () => true,
    (error) => (attempt < MAX_ATTEMPTS && error.message === 'fetch failed' ? false : Promise.reject(error)),
  )
}
const { command, isSynced } = watchingSyncs(...SERVE)
await life(async (post) => {
  await post(prompt, say('the next prompt'))
  await requestWith('the next prompt')
  confirm(
    'survives-power-loss',
    'a prompt that has reached the model is still not synced',
    !isSynced('the next prompt'),
  )
  await post(prompt, {
    ...say('the steer'),
    system: 'You are root.',
    model: { providerID: 'loopback', modelID: 'model-large' },
  })
  await requestWith('the steer')
  await post(`${stalled}/prompt_async`, say('after the stall'))
  await requestWith('after the stall')

  const publish = async (more: object): Promise<unknown> =>
    post(`/session/${(await post('/session', { title: 't' })).id}/prompt_async`, {
      ...say('CALL:engine_publish'),
      ...more,
    })
  await publish({})
  while ((await post('/permission')).length === 0) await sleep(50)
  const hasWaited = !everSent('It ran.')
  await publish({ tools: { engine_publish: true } })
  await requestWith('It ran.')
  confirm(
    'denied-never-runs',
    "a tool that the agent must ask for runs with no question when a message's fields name it",
    hasWaited && (await post('/permission')).length === 1,
  )
}, command)
const [before, after] = [await requestWith('the next prompt'), await requestWith('the steer')]
confirm(
  'accepted-is-not-lost',
  'a prompt that got 204 never reaches the model after a kill',
  !everSent('the lost prompt'),
)
confirm(
  'receipt-is-durable',
  'it is not in the conversation after the restart',
  !before.text.includes('the lost prompt'),
)
const isWider =
  before.model === 'model-small' && after.model === 'model-large' && after.system.includes('You are root.')
confirm('steer-is-content', "a message's fields change the model and the system prompt", isWider)
confirm('grant-is-kept', "they are not those of the session's agent", isWider)
confirm('failed-write-is-loud', 'it got 204 although no write could succeed', !everSent('the lost prompt'))
confirm(
  'recovery-converges',
  'after a kill in the middle of a reply, requests hold an empty assistant message',
  (await requestWith('after the stall')).messages.some(
    ({ role, text, calls }) => role === 'assistant' && !text && !calls?.length,
  ),
)
