import { readFileSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { CODEX_ENV, codexProgram } from '../../adapters/codex-config.ts'
import type { Untyped } from '../../adapters/untyped.ts'
import { limitFiles } from '../../engine/storage/full-disk.ts'
import { runtimeFolder } from '../../engine/targets/own-files.ts'
import { packagesFrom } from '../../engine/targets/packages.ts'
import { type Rpc, rpcOver } from '../../engine/targets/programs.ts'
import { confirm, home, model, requests, requestWith, start } from './setting.ts'

const say = (text: string): object => ({ input: [{ type: 'text', text }] })

async function life<T>(use: (call: Rpc, fill: (bytes?: number) => void) => Promise<T>): Promise<T> {
  const program = codexProgram(packagesFrom([runtimeFolder('codex')], []))
  const codex = start(program, ['app-server'], { ...CODEX_ENV, CODEX_HOME: home })
  const call = rpcOver(codex, async () => undefined)
  await call('initialize', { clientInfo: { name: 'confirm', version: '1' }, capabilities: { experimentalApi: true } })
  const result = await use(call, (bytes) => limitFiles([codex.pid as number], bytes))
  await sleep(300)
  await codex.crash()
  return result
}

/** The disk is full when a queued message is to be taken out of the queue. */
async function isDeliveredTwice(): Promise<boolean> {
  const isTwice = (): boolean =>
    requests.some(({ messages }) => messages.filter(({ text }) => text === 'the follow-up').length > 1)
  return life(async (call, fill) => {
    const threadId = (await call<Untyped>('thread/start', {})).thread.id
    await call('turn/start', { threadId, ...say('ahead WAIT') })
    await requestWith('ahead')
    await call('thread/queue/add', { threadId, clientUserMessageId: 'next', ...say('the follow-up') })
    fill(0)
    await requestWith('the follow-up')
    fill()
    for (let tries = 0; tries < 100 && !isTwice(); tries++) await sleep(100)
    return isTwice()
  })
}

/** One turn with a tool call, with room for `bytes` until the call has its result. Returns the thread. */
const toolTurn = (name: string, bytes?: number): Promise<{ id: string; path: string }> =>
  life(async (call, fill) => {
    const { thread } = await call<Untyped>('thread/start', {})
    const limits = [bytes]
    model.beforeReply = () => fill(limits.shift())
    await call('turn/start', { threadId: thread.id, ...say(`${name} CALL`) })
    await requestWith(`${name} CALL\nDone.\n`)
    model.beforeReply = undefined
    return thread
  })

/** The disk fills up one byte before the end of the call's record. Where that is differs a little between turns. */
async function isCallStoredTwice(): Promise<boolean> {
  for (let turn = 100; turn < 130; turn++) {
    const log = readFileSync((await toolTurn(`dry ${turn}`)).path, 'latin1')
    const { id: threadId } = await toolTurn(`wet ${turn}`, log.indexOf('\n', log.indexOf('"function_call"')))
    const { messages } = await life(async (call) => {
      await call('thread/resume', { threadId })
      await call('turn/start', { threadId, ...say(`after ${turn}`) })
      return requestWith(`after ${turn}`)
    })
    const results = messages.filter(({ role }) => role === 'tool')
    if (messages.flatMap(({ calls = [] }) => calls).length > results.length) return true
  }
  return false
}

confirm('delivered-once', 'a queued message that cannot be taken out of the queue runs again', await isDeliveredTwice())
confirm('requests-are-well-formed', 'a write that is tried again stores a tool call twice', await isCallStoredTwice())
