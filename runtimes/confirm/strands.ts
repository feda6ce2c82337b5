import { fileURLToPath } from 'node:url'
import { resolve } from 'import-meta-resolve'
import { MODULES } from '../../adapters/strands-agent.ts'
import type { Untyped } from '../../adapters/untyped.ts'
import { limitFiles } from '../../engine/storage/full-disk.ts'
import { nodeFor } from '../../engine/targets/own-files.ts'
import { type Program, rpcOver } from '../../engine/targets/programs.ts'
import { confirm, home, requestWith, start, urls } from './setting.ts'
import { watchingSyncs } from './syncs.ts'

type Call = (method: string, ...params: unknown[]) => Promise<Untyped>

const SAVE = 'messageAddedEvent'
const from = new URL('../packages/strands/', import.meta.url).href
const script = fileURLToPath(new URL('strands-agent.mjs', import.meta.url))
const args = [script, urls.modelUrl, home, ...MODULES.map((name) => resolve(name, from))]

function callsTo(program: Program): Call {
  const rpc = rpcOver(program, async () => undefined)
  return (method, ...params) => rpc(method, params)
}

const { command, isSynced } = watchingSyncs(nodeFor('strands'), args)
const killed = start(...command, {})
const survivor = start(nodeFor('strands'), args, {})
const first = callsTo(killed)
const second = callsTo(survivor)

/** Leaves an invocation where the last of these events is yielded. */
async function stopAt(call: Call, session: string, input: unknown, ...types: string[]): Promise<void> {
  await call('stream', session, input)
  for (const type of types) await call('until', session, type)
}

/** Resolves with the denial, once its call is saved, or its result too. */
async function deny(session: string, ...saves: string[]): Promise<unknown> {
  await first('open', session, true)
  const [{ id }] = await first('invoke', session, `CALL for ${session}`)
  const denial = [{ interruptResponse: { interruptId: id, response: false } }]
  await stopAt(first, session, denial, ...saves)
  return denial
}

async function hasOpenCall(session: string, prompt: string): Promise<boolean> {
  await second('invoke', session, prompt)
  return (await requestWith(prompt)).messages.some(({ calls }, at, all) => calls && all[at + 1]?.role === 'user')
}

for (const session of ['between', 'siblings', 'shared']) await first('open', session)
await stopAt(first, 'between', 'the prompt of a killed run, CALL', SAVE, SAVE)
confirm('survives-power-loss', 'a prompt is saved, and no write of it is synced', !isSynced('prompt of a killed run'))
await stopAt(first, 'siblings', 'CALL TWO', 'toolResultEvent')
await deny('denied', SAVE, SAVE)
const denial = await deny('half-denied', SAVE)
await second('open', 'shared')
await second('invoke', 'shared', 'to the second process')
await first('invoke', 'shared', 'to the first process')
await killed.crash()

for (const session of ['between', 'siblings', 'shared', 'full']) await second('open', session)
for (const session of ['denied', 'half-denied', 'direct']) await second('open', session, true)

await stopAt(second, 'full', 'CALL', 'toolResultEvent')
limitFiles([survivor.pid as number], 0)
await second('until', 'full', SAVE).catch(() => {})
limitFiles([survivor.pid as number], undefined)
for (const [session, fault] of Object.entries({ between: 'a kill', full: 'a full disk' })) {
  confirm(
    'requests-are-well-formed',
    `after ${fault} between the saves of a call and of its result, the next prompt follows a call with no result`,
    await hasOpenCall(session, `the next prompt after ${fault}`),
  )
  confirm(
    'recovery-converges',
    'later requests hold it too, and providers refuse them',
    await hasOpenCall(session, `a later prompt after ${fault}`),
  )
}

confirm(
  'receipt-is-durable',
  'a denial and its result are saved, and after a kill the agent takes no prompt until it is answered again',
  /interrupted state/.test(await second('invoke', 'denied', 'a new prompt').catch(String)),
)
await second('invoke', 'half-denied', denial)
await second('invoke', 'half-denied', 'after the second denial')
const { messages } = await requestWith('after the second denial')
confirm(
  'requests-are-well-formed',
  'a denial that is sent again after a kill adds its call a second time, with one result for both',
  messages.flatMap(({ calls = [] }) => calls).length === 2 && messages.filter(({ callId }) => callId).length === 1,
)

await second('invoke', 'siblings', 'after the stall')
confirm(
  'finished-tools-are-kept',
  'the result of a call whose sibling stalls is gone after a kill',
  !(await requestWith('after the stall')).text.includes('found it'),
)
await second('invoke', 'shared', 'after both')
const { text } = await requestWith('after both')
confirm(
  'one-writer',
  "one process overwrites the other's turn, and neither gets an error",
  text.includes('to the first process') && !text.includes('to the second process'),
)
confirm(
  'denied-never-runs',
  'a direct call runs a tool that needs approval, with no question',
  (await second('callDirectly', 'direct')) === 'found it',
)
await survivor.crash()
