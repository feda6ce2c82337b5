import { REJECTED, SETTLED } from '../model/records.ts'
import { broken, defineRule, type Finding, forAll, held, type Rule } from './support/rule.ts'
import type { Sent } from './support/sent.ts'
import type { View } from './support/view.ts'

interface Times {
  calmAt: number
  endAt: number
  /** The last crash before the final phase. */
  crashAt: number
  /** The last time that an interrupt was answered. */
  resolveAt: number
}

/** To reach the model is not enough: a conversation that the provider refuses leaves the session unusable. */
function judgeReply(history: View, { input, firstSeen }: Sent): Finding {
  const last = history.session(input.session).replies.at(-1)
  const error = last?.event.reply.error
  if (!last || !firstSeen || last.at < firstSeen.at || error === undefined) return held
  return broken(
    { cause: 'unusable' },
    `the session was at rest, and the model refused the new input ${input.id}: ${error}`,
    firstSeen.at,
    last.at,
  )
}

function judgeInput(history: View, sent: Sent, { calmAt, endAt, crashAt, resolveAt }: Times): Finding {
  const { traits, poisonedAt } = history
  const { id, kind } = sent.input
  // A probe whose host was killed by the input that it woke says nothing. The next probe does.
  if (sent.calledAt > calmAt && sent.calledAt < poisonedAt) return undefined
  const silent = sent.calls.find(({ at, answeredAt }) => at > crashAt && answeredAt === undefined)
  if (silent)
    return broken({ cause: 'unanswered', sent }, `the call that sent ${id} was never answered`, silent.at, endAt)
  if (sent.calledAt > calmAt) {
    // Where a probe wakes older input, that can open an interrupt, and the probe may then end visibly.
    const metInterrupt = !traits.resumes && sent.endedAt !== undefined && resolveAt > sent.calledAt
    const isTaken =
      kind === 'resolve' || metInterrupt || sent.firstSeen !== undefined || !traits.shows.includes('model')
    return isTaken
      ? judgeReply(history, sent)
      : broken(
          { cause: 'takes-no-input' },
          `the session was at rest, and did not run the new input ${id}`,
          sent.calledAt,
          endAt,
        )
  }
  if (!traits.resumes || sent.loggedAt === undefined) return held
  const hasEnded = sent.records.some(
    ({ at, record }) => at < calmAt && (record.type === SETTLED || record.type === REJECTED),
  )
  return hasEnded
    ? held
    : broken(
        { cause: 'stuck', sent },
        `${id} is in the log with no end, and the session is at rest`,
        sent.loggedAt,
        calmAt,
      )
}

export const recoveryConverges: Rule = defineRule({
  id: 'recovery-converges',
  says: 'Once faults stop, the session comes to rest within a bound, has no input stuck, and completes new input.',
  reached: 'a fault or a crash is followed by a final phase',
  needsCrash: true,
  needs: ['client'],
  uses: ['store', 'model'],
  judge(history) {
    const { restless, calmAt, endAt } = history
    if (restless) return broken({ cause: restless.event.cause ?? 'livelock' }, restless.event.why, restless.at)
    if (calmAt === undefined || endAt === undefined) return undefined
    const times = { calmAt, endAt, crashAt: history.crashes.findLast((at) => at < calmAt) ?? -1, resolveAt: -1 }
    for (const sent of history.inputs)
      if (sent.input.kind === 'resolve') times.resolveAt = Math.max(times.resolveAt, sent.calledAt)
    const finding = forAll(history.inputs, (sent) => judgeInput(history, sent, times))
    return finding === held && history.faults.length + history.crashes.length === 0 ? undefined : finding
  },
})
