import { isMessage } from '../model/grants.ts'
import { APPLIED, JOINED } from '../model/records.ts'
import { broken, forAll, held, type Rule } from './support/rule.ts'
import type { Sent } from './support/sent.ts'

/** Equal text cannot be told apart in a request, so there the log may vouch for a namesake that was seen. */
function deliveredAt({ firstSeen, namesakes, records }: Sent): number | undefined {
  if (namesakes.length === 1 || !namesakes.some((other) => other.firstSeen)) return firstSeen?.at
  const appliedAt = records.find(({ record }) => record.type === APPLIED || record.type === JOINED)?.at
  return appliedAt ?? firstSeen?.at
}

export const acceptedIsNotLost: Rule = {
  id: 'accepted-is-not-lost',
  says: 'Once faults stop and interrupts are answered, each accepted message has reached the model or has a visible end.',
  reached: 'a message is accepted, and the session comes to rest',
  needs: ['client', 'model'],
  uses: ['store'],
  judge({ inputs, traits, calmAt, endAt, crashes }) {
    // A probe can wake input that was stuck, so a runtime that resumes by itself is judged before the probe.
    const dueAt = traits.resumes ? (calmAt ?? endAt) : endAt
    if (dueAt === undefined) return undefined
    const cancelled = new Set<string>()
    for (const { input, acceptedAt } of inputs) {
      if (input.kind === 'cancel' && acceptedAt !== undefined) cancelled.add(`${input.session} ${input.target}`)
    }
    return forAll(inputs, (sent) => {
      const { input, acceptedAt, endedAt } = sent
      if (acceptedAt === undefined || acceptedAt > dueAt || sent.calledAt > (calmAt ?? dueAt)) return undefined
      if (!isMessage(input) || input.operator) return undefined
      if (Math.min(deliveredAt(sent) ?? dueAt, endedAt ?? dueAt) < dueAt) return held
      if (cancelled.has(`${input.session} ${input.id}`)) return undefined
      const message = `${input.id} was accepted, and neither reached the model nor ended`
      return broken(
        message,
        acceptedAt,
        crashes.find((at) => at > acceptedAt),
        dueAt,
      )
    })
  },
}
