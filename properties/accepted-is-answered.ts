import { SETTLED } from '../model/records.ts'
import { isFinal, messagesAfter } from './support/answers.ts'
import { cancelledIn } from './support/cancels.ts'
import { broken, defineRule, type Finding, forAll, held, type Rule } from './support/rule.ts'
import type { Sent } from './support/sent.ts'
import type { SessionSeen, View } from './support/view.ts'

/** What is the same for all inputs of one session. */
interface Answers {
  session: SessionSeen
  /** When the model last ended a turn. */
  repliedAt: number
  /** The last call of an input that failed. A turn that waited for the client fails as the input that ended the wait. */
  failedCallAt: number
  /** The requests whose next reply is an error. */
  failing: Set<number> | undefined
  /** If a crash followed the last reply: the first request after the faults. */
  next: SessionSeen['requests'][number] | 'no crash' | undefined
}

function answersIn({ crashes }: View, session: SessionSeen, dueAt: number): Answers {
  const { requests, replies, ids } = session
  let [repliedAt, failedCallAt, request] = [-1, -1, 0]
  let failing: Set<number> | undefined
  for (const { at, event } of replies) {
    const { reply, agent } = event
    if (at < dueAt && !agent && !reply.error && reply.calls.length === 0) repliedAt = at
    for (; (requests[request]?.at ?? at) < at; request++)
      if (reply.error) failing = (failing ?? new Set<number>()).add(requests[request]?.at as number)
  }
  for (const variants of ids.values())
    for (const { endedAt = dueAt, calledAt } of variants)
      if (endedAt < dueAt) failedCallAt = Math.max(failedCallAt, calledAt)
  const hasCrash = crashes.some((at) => at > repliedAt && at < dueAt)
  return {
    session,
    repliedAt,
    failedCallAt,
    failing,
    next: hasCrash ? requests.find(({ at }) => at > dueAt) : 'no crash',
  }
}

/** The runtime went on without it, and no request that held it had succeeded. Requests overlap, so replies are not paired. */
function wasLeftOut({ requests, replies }: SessionSeen, sent: Sent, dueAt: number): boolean {
  const last = requests.findLast(({ at, found }) => at < dueAt && found.some((each) => each.sent === sent))
  const next = last && requests.find(({ at, event }) => at > last.at && at < dueAt && event.host >= last.event.host)
  if (!next) return false
  const between = replies.filter(({ at }) => at > (sent.firstSeen?.at ?? 0) && at < next.at)
  return between.some(({ at }) => at > last.at) && between.every(({ event }) => event.reply.error)
}

const unanswered = (sent: Sent, cause: string, words: string, at: number): Finding =>
  broken({ cause, sent }, `${sent.input.id} was accepted, and ${words}`, sent.acceptedAt, at)

function judgeInput({ session, repliedAt, failedCallAt, failing, next }: Answers, sent: Sent, dueAt: number): Finding {
  const { firstSeen, finishedAt, endedAt = dueAt, records } = sent
  const seenAt = firstSeen?.at ?? dueAt
  if (endedAt < dueAt || failedCallAt > seenAt) return undefined
  if (repliedAt < seenAt) return unanswered(sent, 'no-reply', 'got neither a reply nor a visible failure', dueAt)
  if (failing?.has(seenAt) && wasLeftOut(session, sent, dueAt))
    return unanswered(sent, 'left-out', 'was only in requests that failed', repliedAt)
  if (next === 'no crash' || finishedAt !== undefined || records.some(({ record }) => record.type === SETTLED))
    return held
  // The crash may have come before the runtime kept that reply. The next request tells.
  const found = next?.found.find((each) => each.sent === sent)
  if (!next || !found) return undefined
  return messagesAfter(next, found).some(isFinal)
    ? held
    : unanswered(sent, 'reply-lost', 'a crash took its reply', next.at)
}

/** A history that was recorded elsewhere may have none. In a whole one, only a crash keeps a request from its reply. */
const omitsReplies = ({ allSessions, requests, crashes }: View): boolean =>
  (requests.at(-1)?.at ?? -1) > (crashes.at(-1) ?? -1) && allSessions.every(({ replies }) => replies.length === 0)

export const acceptedIsAnswered: Rule = defineRule({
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
    if (omitsReplies(history)) return undefined
    const isCancelled = cancelledIn(history)
    const bySession = new Map(history.allSessions.map((session) => [session.id, answersIn(history, session, dueAt)]))
    return forAll(history.inputs, (sent) => {
      const isDue = (sent.acceptedAt ?? dueAt) < dueAt && sent.isTraceable && sent.equalTexts.length === 1
      return isDue && !isCancelled(sent.input)
        ? judgeInput(bySession.get(sent.input.session) as Answers, sent, dueAt)
        : undefined
    })
  },
})
