import { readFileSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { limitFiles } from '../../engine/storage/full-disk.ts'
import { afterRestart, life, say } from './codex-server.ts'
import { confirm, requests, requestWith } from './setting.ts'

const copiesOf = (text: string, { messages }: (typeof requests)[number]): number =>
  messages.filter((message) => message.text === text).length

/** The disk is full when a queued message is to be taken out of the queue. */
const isDeliveredTwice = (): Promise<boolean> =>
  life(async ({ call, pid }) => {
    const isTwice = (): boolean => requests.some((request) => copiesOf('the follow-up', request) > 1)
    const threadId = (await call('thread/start', {})).thread.id
    await call('turn/start', { threadId, ...say('ahead WAIT') })
    await requestWith('ahead')
    await call('thread/queue/add', { threadId, clientUserMessageId: 'next', ...say('the follow-up') })
    limitFiles([pid], 0)
    await requestWith('the follow-up')
    limitFiles([pid], undefined)
    for (let tries = 0; tries < 100 && !isTwice(); tries++) await sleep(100)
    return isTwice()
  })

/** A new thread's first turn has room for `bytes`, and its second for all. Returns the thread. */
const twoTurns = (text: string, bytes?: number): Promise<{ id: string; path: string }> =>
  life(async ({ call, next, pid }) => {
    const { thread } = await call('thread/start', {})
    for (const [said, room] of [[text, bytes] as const, ['with room', undefined] as const]) {
      limitFiles([pid], room)
      await Promise.all([next('turn/completed'), call('turn/start', { threadId: thread.id, ...say(said) })])
    }
    return thread
  })

/** The disk fills up one byte before the end of the message's record. Where that is differs a little between threads. */
async function isStoredTwice(): Promise<boolean> {
  for (let turn = 100; turn < 130; turn++) {
    const log = readFileSync((await twoTurns(`dry ${turn}`)).path, 'latin1')
    const { id } = await twoTurns(`wet ${turn}`, log.indexOf('\n', log.indexOf(`dry ${turn}`)))
    if (copiesOf(`wet ${turn}`, await afterRestart(id)) > 1) return true
  }
  return false
}

confirm('delivered-once', 'a queued message that cannot be taken out of the queue runs again', await isDeliveredTwice())
confirm('delivered-once', 'a write that is tried again stores a message twice', await isStoredTwice())
const refusal = await afterRestart((await twoTurns('torn', 3)).id).catch(String)
confirm(
  'recovery-converges',
  'a thread whose first record met a full disk completes its turns, and cannot be resumed',
  String(refusal).includes('failed to parse first rollout record'),
)
