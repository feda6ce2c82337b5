import { SETTLED } from '../model/records.ts'
import { isFinal, messagesAfter } from './support/answers.ts'
import { both, broken, defineRule, type Finding, forAll, held, type Rule } from './support/rule.ts'
import type { Sent } from './support/sent.ts'
import type { SessionSeen } from './support/view.ts'

function judgeCopies(sent: Sent): Finding {
  const { input, firstSeen, doubledAt, calledAt } = sent
  if (!firstSeen || !sent.isTraceable) return undefined
  return doubledAt === undefined
    ? held
    : broken({ cause: 'doubled', sent }, `${input.id} is in one request twice`, calledAt, doubledAt)
}

/** When its sender or the log said that it was completed. */
const completedAt = ({ finishedAt, endedAt, records }: Sent): number | undefined =>
  endedAt === undefined && finishedAt !== undefined
    ? finishedAt
    : records.find(({ record }) => record.type === SETTLED && record.outcome === 'completed')?.at

/** The last input of a request, with no reply after it, is the one that the model is asked to answer. */
const judgeRepeats = ({ requests }: SessionSeen): Finding =>
  forAll(requests, (request) => {
    const last = request.found.at(-1)
    if (!last?.sent.isTraceable || last.sent.firstSeen?.at === request.at || last.sent.equalTexts.length > 1)
      return undefined
    if (last.message?.role !== 'user' || messagesAfter(request, last).length > 0) return undefined
    const { sent } = last
    const isAnsweredIn = (earlier: typeof request): boolean =>
      earlier.event.host <= request.event.host &&
      earlier.found.some((found) => found.sent === sent && messagesAfter(earlier, found).some(isFinal))
    const answeredAt = Math.min(completedAt(sent) ?? request.at, requests.find(isAnsweredIn)?.at ?? request.at)
    if (answeredAt >= request.at) return undefined
    const message = `${sent.input.id} had been answered, and was put to the model again as new`
    return broken({ cause: 'asked-again', sent }, message, answeredAt, request.at)
  })

export const deliveredOnce: Rule = defineRule({
  id: 'delivered-once',
  says: 'One input appears once in the conversation, and once it is answered, it is not put to the model as new.',
  reached: 'a message reaches the model',
  needs: ['client', 'model'],
  compares: 'conversation',
  judge: (history) => both(forAll(history.inputs, judgeCopies), forAll(history.allSessions, judgeRepeats)),
})
