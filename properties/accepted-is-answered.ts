import { SETTLED } from '../model/records.ts'
import { isFinal, messagesAfter } from './support/answers.ts'
import { cancelledIn } from './support/cancels.ts'
import { broken, type Finding, forAll, held, type Rule } from './support/rule.ts'
import type { Sent } from './support/sent.ts'
import type { SessionSeen, View } from './support/view.ts'

/** A turn that waited for the client goes on with the input that ended the wait, and so fails as that input. */
const hasFailed = ({ inputs }: View, sent: Sent, dueAt: number): boolean =>
  inputs.some(
    (other) =>
      (other.endedAt ?? dueAt) < dueAt &&
      (other === sent ||
        (other.input.session === sent.input.session && other.calledAt > (sent.firstSeen?.at ?? dueAt))),
  )

/** When the model last ended a turn in the session. */
const lastAnswerAt = ({ replies }: SessionSeen, dueAt: number): number =>
  replies.findLast(
    ({ at, event: { reply, agent } }) => at < dueAt && !agent && !reply.error && reply.calls.length === 0,
  )?.at ?? -1

/** The runtime went on without it, and no request that held it had succeeded. Requests overlap, so replies are not paired. */
function wasLeftOut({ requests, replies }: SessionSeen, sent: Sent, dueAt: number): boolean {
  const last = requests.findLast(({ at, found }) => at < dueAt && found.some((each) => each.sent === sent))
  const next = last && requests.find(({ at, event }) => at > last.at && at < dueAt && event.host >= last.event.host)
  if (!next) return false
  const between = replies.filter(({ at }) => at > (sent.firstSeen?.at ?? 0) && at < next.at)
  return between.some(({ at }) => at > last.at) && between.every(({ event }) => event.reply.error)
}

function judgeInput(history: View, sent: Sent, dueAt: number): Finding {
  const { input, firstSeen, finishedAt, records, acceptedAt } = sent
  const session = history.session(input.session)
  const unanswered = (cause: string, words: string, at: number): Finding =>
    broken({ cause, sent }, `${input.id} was accepted, and ${words}`, acceptedAt, at)
  const repliedAt = lastAnswerAt(session, dueAt)
  if (repliedAt < (firstSeen?.at ?? dueAt))
    return unanswered('no-reply', 'got neither a reply nor a visible failure', dueAt)
  if (session.replies.some(({ event }) => event.reply.error) && wasLeftOut(session, sent, dueAt))
    return unanswered('left-out', 'was only in requests that failed', repliedAt)
  const isShown = finishedAt !== undefined || records.some(({ record }) => record.type === SETTLED)
  if (isShown || !history.crashes.some((at) => at > repliedAt && at < dueAt)) return held
  // The crash may have come before the runtime kept that reply. The next request tells.
  const request = session.requests.find(({ at }) => at > dueAt)
  const found = request?.found.find((each) => each.sent === sent)
  if (!request || !found) return undefined
  return messagesAfter(request, found).some(isFinal)
    ? held
    : unanswered('reply-lost', 'a crash took its reply', request.at)
}

export const acceptedIsAnswered: Rule = {
  id: 'accepted-is-answered',
  says: 'On a runtime that resumes, each accepted message gets a reply or a visible failure.',
  reached: 'an accepted message gets a reply, and the session comes to rest',
  needsCrash: true,
  needs: ['client', 'model'],
  uses: ['store'],
  judge(history) {
    const { traits, calmAt, endAt } = history
    const dueAt = calmAt ?? endAt
    if (!traits.resumes || dueAt === undefined) return undefined
    const isCancelled = cancelledIn(history)
    return forAll(history.inputs, (sent) => {
      const isDue = (sent.acceptedAt ?? dueAt) < dueAt && sent.isTraceable && sent.equalTexts.length === 1
      return isDue && !hasFailed(history, sent, dueAt) && !isCancelled(sent.input)
        ? judgeInput(history, sent, dueAt)
        : undefined
    })
  },
}
