import { isMessage } from '../model/grants.ts'
import { APPLIED, JOINED } from '../model/records.ts'
import { broken, forAll, held, type Rule } from './support/rule.ts'
import type { Sent } from './support/sent.ts'
import type { View } from './support/view.ts'

/** Equal text cannot be told apart in a request. There the log vouches for an input, or else the count of its text. */
function deliveredAt(history: View, sent: Sent, isCountSound: boolean): number | undefined {
  const { firstSeen, equalTexts, records, calledAt } = sent
  if (firstSeen && equalTexts.length === 1) return firstSeen.at
  if (history.textSeenAt(sent) <= calledAt) return undefined
  const appliedAt = records.find(({ record }) => record.type === APPLIED || record.type === JOINED)?.at
  return appliedAt ?? (isCountSound ? firstSeen?.at : calledAt)
}

export const acceptedIsNotLost: Rule = {
  id: 'accepted-is-not-lost',
  says: 'Once faults stop and interrupts are answered, each accepted message has reached the model or has a visible end.',
  reached: 'a message is accepted, and the session comes to rest',
  needsCrash: true,
  needs: ['client', 'model'],
  uses: ['store'],
  judge(history) {
    const { inputs, traits, calmAt, endAt, crashes } = history
    // A probe can wake input that was stuck, so a runtime that resumes by itself is judged before the probe.
    const dueAt = traits.resumes ? (calmAt ?? endAt) : endAt
    if (dueAt === undefined) return undefined
    // A crash, or another payload under its id, can take an earlier input of equal text out of the conversation, and the later one would be taken for it.
    const isCountSound =
      traits.shows.includes('store') || (crashes.length === 0 && inputs.every(({ variants }) => variants.length === 1))
    const cancelled = new Set<string>()
    for (const { input, acceptedAt, calls, loggedAt } of inputs) {
      if (input.kind !== 'cancel') continue
      // A cancel whose call got no receipt may have taken effect. Only a log can say that it has not.
      const isOpen = calls.some(({ receipt }) => !receipt) && (loggedAt !== undefined || !history.shows('store'))
      if (acceptedAt !== undefined || isOpen) cancelled.add(`${input.session} ${input.target}`)
    }
    return forAll(inputs, (sent) => {
      const { input, acceptedAt, endedAt } = sent
      if (acceptedAt === undefined || acceptedAt > dueAt || sent.calledAt > (calmAt ?? dueAt)) return undefined
      if (!isMessage(input) || input.operator) return undefined
      if (Math.min(deliveredAt(history, sent, isCountSound) ?? dueAt, endedAt ?? dueAt) < dueAt) return held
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
