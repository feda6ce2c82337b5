import { APPLIED, JOINED, SETTLED, subjectOf } from '../model/records.ts'
import { broken, defineRule, forAll, held, type Rule } from './support/rule.ts'
import type { Sent } from './support/sent.ts'
import type { Found } from './support/token-scan.ts'
import type { SessionSeen, View } from './support/view.ts'

/** Where a runtime names no turns: the input that the model is asked to answer, or the turn that this steer came into. */
function turnOf(found: readonly Found[], cancelledAt: ReadonlyMap<string | undefined, number>): string | undefined {
  const last = found.at(-1)?.sent
  const starter = found.findLast(({ sent }) => sent.input.kind !== 'steer')?.sent
  const hasJoined =
    Math.min(starter?.finishedAt ?? Number.POSITIVE_INFINITY, cancelledAt.get(starter?.input.id) ?? 0) >
    (last?.firstSeen?.at ?? 0)
  const turn = hasJoined ? starter : last
  return turn?.equalTexts.length === 1 ? turn.input.id : undefined
}

/** By input: the last sign that it was running. Its text may stay in the conversation; that is none. */
function lastSigns({ subAgentRequests }: View, session: SessionSeen): Map<string | undefined, number> {
  const { ids, committed, requests, effects, turnOfCall } = session
  const cancels = [...ids.values()].flat().filter(({ input }) => input.kind === 'cancel')
  const cancelledAt = new Map(cancels.map(({ input, acceptedAt = 0 }) => [input.target, acceptedAt]))
  const signs: [id: string | undefined, at: number][] = []
  for (const { at, event } of committed) {
    const { type, outcome, calls } = event
    if (type === APPLIED || type === JOINED || (type === SETTLED && outcome === 'completed') || calls)
      signs.push([subjectOf(event), at])
  }
  for (const { at, event, found } of requests) signs.push([event.request.turn ?? turnOf(found, cancelledAt), at])
  for (const { at, event } of effects) signs.push([turnOfCall.get(event.effect.call.id), at])
  for (const { at, event } of subAgentRequests) signs.push([turnOfCall.get(event.agent as string), at])
  return new Map(signs.sort(([, a], [, b]) => a - b))
}

/** With no log, input that waited has run if the model gets to see it at all. */
const leftQueueAt = ({ calls, equalTexts, firstSeen }: Sent): number =>
  calls[0]?.receipt?.status === 'queued' && equalTexts.length === 1 ? (firstSeen?.at ?? 0) : 0

export const cancelledStaysCancelled: Rule = defineRule({
  id: 'cancelled-stays-cancelled',
  says: 'An acknowledged cancel is not undone by recovery, a retry or a late reply.',
  reached: 'a cancel is acknowledged',
  needsCrash: true,
  needs: ['client', ['store', 'model']],
  uses: ['store', 'model'],
  judge(history) {
    let signs: Map<SessionSeen, Map<string | undefined, number>> | undefined
    return forAll(history.inputs, ({ input: { kind, session: name, target = '' }, acceptedAt }) => {
      if (kind !== 'cancel' || acceptedAt === undefined) return undefined
      const session = history.session(name)
      const sent = session.ids.get(target)?.[0]
      if (!sent || sent.calledAt > acceptedAt) return undefined
      signs ??= new Map()
      if (!signs.has(session)) signs.set(session, lastSigns(history, session))
      const ranAt = Math.max(signs.get(session)?.get(target) ?? 0, history.shows('store') ? 0 : leftQueueAt(sent))
      return ranAt < acceptedAt
        ? held
        : broken({ cause: 'went-on', sent }, `${target} was cancelled, and went on`, acceptedAt, ranAt)
    })
  },
})
