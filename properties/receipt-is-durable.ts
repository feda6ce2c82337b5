import { afterRestart } from './support/forgetting.ts'
import { judgeResolve } from './support/resolves.ts'
import {
  broken,
  defineRule,
  type Finding,
  forAll,
  held,
  judgeStandings,
  type Rule,
  type StandingCheck,
} from './support/rule.ts'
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

function judgeByRestart(history: View): Finding {
  const look = afterRestart(history)
  return forAll(history.inputs, (sent) => {
    const { input, acceptedAt, trail } = sent
    if (acceptedAt === undefined) return undefined
    const crashAt = trail.find(({ at, mark }) => mark === 'crashed' && at > acceptedAt)?.at
    if (input.kind === 'resolve') return judgeResolve(history, sent, crashAt)
    const seen = look(sent, crashAt)
    if (!seen || seen.isThere) return seen && held
    const message = `${input.id} was accepted, and was not there after the restart`
    return broken({ cause: 'gone', sent }, message, acceptedAt, crashAt, seen.askedAt)
  })
}

export const receiptIsDurable: Rule = defineRule({
  id: 'receipt-is-durable',
  says: 'When a sender holds a receipt, the outcome that it states is already committed.',
  reached: 'a sender gets a receipt; with an opaque store, an accepted message, denial or answer meets a crash',
  needs: ['client', ['store', 'model']],
  uses: ['store'],
  check,
  judge: (history) => (history.shows('store') ? judgeStandings(history, check) : judgeByRestart(history)),
})
