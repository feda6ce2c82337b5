import { APPLIED, JOINED, SETTLED, subjectOf } from '../model/records.ts'
import { broken, forAll, held, type Rule } from './support/rule.ts'
import type { SessionSeen } from './support/view.ts'

/** By input: the last sign that it was running. */
function lastSigns({ committed, requests }: SessionSeen): Map<string | undefined, number> {
  const signs = new Map<string | undefined, number>()
  for (const { at, event } of committed) {
    const { type, outcome, calls } = event
    if (type === APPLIED || type === JOINED || (type === SETTLED && outcome === 'completed') || calls)
      signs.set(subjectOf(event), at)
  }
  for (const { at, event, found } of requests) {
    // Its text may stay in the conversation. It runs if it is what the model is asked to answer.
    const last = found.at(-1)?.sent
    const id = event.request.turn ?? (last?.namesakes.length === 1 ? last.input.id : undefined)
    signs.set(id, Math.max(at, signs.get(id) ?? 0))
  }
  return signs
}

export const cancelledStaysCancelled: Rule = {
  id: 'cancelled-stays-cancelled',
  says: 'An acknowledged cancel is not undone by recovery, a retry or a late reply.',
  reached: 'a cancel is acknowledged',
  needs: ['client', ['store', 'model']],
  uses: ['store', 'model'],
  judge(history) {
    let signs: Map<SessionSeen, Map<string | undefined, number>> | undefined
    return forAll(history.inputs, ({ input: { kind, session: name, target = '' }, acceptedAt }) => {
      if (kind !== 'cancel' || acceptedAt === undefined) return undefined
      const session = history.session(name)
      if ((session.ids.get(target)?.[0]?.calledAt ?? acceptedAt) >= acceptedAt) return undefined
      signs ??= new Map()
      if (!signs.has(session)) signs.set(session, lastSigns(session))
      const ranAt = signs.get(session)?.get(target) ?? 0
      return ranAt < acceptedAt ? held : broken(`${target} was cancelled, and went on`, acceptedAt, ranAt)
    })
  },
}
