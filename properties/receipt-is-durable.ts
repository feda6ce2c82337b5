import { isMessage } from '../model/grants.ts'
import { broken, type Finding, forAll, held, judgeStandings, type Rule, type StandingCheck } from './support/rule.ts'
import { has, LOGGED, REJECTION_COMMITTED } from './support/standing.ts'
import type { View } from './support/view.ts'

const check: StandingCheck = (before, mark) => {
  const isRejected = has(before, REJECTION_COMMITTED)
  if (mark === 'told-rejected') {
    return isRejected
      ? held
      : { cause: 'early-rejection', fails: 'was answered "rejected" before its rejection was committed', by: [] }
  }
  if (mark !== 'told-accepted') return undefined
  if (isRejected)
    return {
      cause: 'contradicts-log',
      fails: 'was answered "accepted", but the log says rejected',
      by: ['rejection-committed'],
    }
  return has(before, LOGGED)
    ? held
    : { cause: 'early-acceptance', fails: 'was answered "accepted" before it was committed', by: [] }
}

/** An opaque store is judged by what is there after a restart. */
function judgeByRestart({ inputs, requests, endAt }: View): Finding {
  if (endAt === undefined || inputs.some(({ input }) => input.kind === 'reset' || input.kind === 'cancel'))
    return undefined
  const lastAsked = new Map(requests.map(({ at, event }) => [event.session, at]))
  return forAll(inputs, (sent) => {
    const { input, acceptedAt, endedAt, lastSeenAt, equalTexts, variants, trail } = sent
    if (
      acceptedAt === undefined ||
      endedAt !== undefined ||
      !isMessage(input) ||
      equalTexts.length + variants.length > 2
    )
      return undefined
    const crashAt = trail.find(({ at, mark }) => mark === 'crashed' && at > acceptedAt)?.at
    const askedAt = lastAsked.get(input.session) ?? -1
    if (crashAt === undefined || askedAt < crashAt) return undefined
    if (lastSeenAt > crashAt) return held
    return broken(
      { cause: 'gone', sent },
      `${input.id} was accepted, and was not there after the restart`,
      acceptedAt,
      crashAt,
      askedAt,
    )
  })
}

export const receiptIsDurable: Rule = {
  id: 'receipt-is-durable',
  says: 'When a sender holds a receipt, the outcome that it states is already committed.',
  reached: 'a sender gets a receipt; with an opaque store, an accepted message meets a crash',
  needs: ['client', ['store', 'model']],
  uses: ['store'],
  check,
  judge: (history) => (history.shows('store') ? judgeStandings(history, check) : judgeByRestart(history)),
}
