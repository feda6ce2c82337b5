import { afterRestart } from './support/forgetting.ts'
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
import {
  has,
  LOGGED,
  OWED,
  REJECTION_COMMITTED,
  TOLD_ACCEPTED,
  TOLD_REJECTED,
  WRITE_FAILED,
} from './support/standing.ts'
import type { View } from './support/view.ts'

const GOT_RECEIPT = 'got a receipt, although the write of its outcome failed'

const check: StandingCheck = (before, mark) => {
  if (mark === 'write-failed') {
    const restsOnIt =
      (has(before, TOLD_REJECTED) && !has(before, REJECTION_COMMITTED)) ||
      (has(before, TOLD_ACCEPTED) && !has(before, LOGGED))
    return restsOnIt ? { cause: 'receipt', fails: GOT_RECEIPT, by: ['told-rejected', 'told-accepted'] } : undefined
  }
  if (!has(before, WRITE_FAILED)) return undefined
  if (mark === 'told-error') return held
  if (mark === 'told-accepted' || mark === 'told-rejected')
    return { cause: 'receipt', fails: GOT_RECEIPT, by: ['write-failed'] }
  if (mark !== 'rested' || !has(before, OWED)) return undefined
  return { cause: 'silence', fails: 'got no answer after the write of its outcome failed', by: ['write-failed'] }
}

/** With an opaque store, the write that failed may have been another. Then the input is there after a restart. */
function judgeByRestart(history: View): Finding {
  const { failedWrites, crashes, inputs } = history
  if (failedWrites.length === 0) return undefined
  const look = afterRestart(history)
  return forAll(inputs, (sent) =>
    forAll(sent.calls, ({ at, answeredAt = at, receipt }) => {
      const failedAt = failedWrites.find((other) => other > at && other < answeredAt)
      if (failedAt === undefined) return undefined
      if (answeredAt !== sent.acceptedAt) return receipt ? undefined : held
      const crashAt = crashes.find((other) => other > answeredAt)
      const seen = look(sent, crashAt)
      if (!seen || seen.isThere) return seen && held
      const message = `${sent.input.id} was accepted after a write had failed, and was not there after the restart`
      return broken({ cause: 'gone', sent }, message, failedAt, answeredAt, crashAt, seen.askedAt)
    }),
  )
}

export const failedWriteIsLoud: Rule = defineRule({
  id: 'failed-write-is-loud',
  says: 'When the write of an outcome fails for good, the sender gets an error, not a receipt.',
  reached: 'such a write fails, and its sender is answered; with an opaque store, any write fails inside a call',
  needs: ['client', ['store', 'model']],
  uses: ['store'],
  check,
  judge: (history) => (history.shows('store') ? judgeStandings(history, check) : judgeByRestart(history)),
})
