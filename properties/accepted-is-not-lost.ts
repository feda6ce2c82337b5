import { APPLIED, JOINED } from '../model/records.ts'
import { cancelledIn } from './support/cancels.ts'
import { compactedAt } from './support/forgetting.ts'
import { broken, defineRule, forAll, held, type Rule } from './support/rule.ts'
import type { Sent } from './support/sent.ts'
import type { View } from './support/view.ts'

/** Equal text cannot be told apart in a request. There the log vouches for an input, or else the count of its text. */
function deliveredAt(history: View, sent: Sent): number | undefined {
  const { firstSeen, equalTexts, records, calledAt } = sent
  if (equalTexts.length === 1) return firstSeen?.at
  if (history.textSeenAt(sent) < calledAt) return undefined
  return (records.find(({ record }) => record.type === APPLIED || record.type === JOINED) ?? firstSeen)?.at
}

const twinsOf = ({ equalTexts, input }: Sent): Sent[] =>
  equalTexts.filter((twin) => twin.input.session === input.session)

/**
 * A crash, a reset, a compaction or another payload under its id can take an earlier input of equal text out of the conversation.
 * With no log, this one may then have been taken for it.
 */
function mayBeMistaken(history: View, sent: Sent): boolean {
  const seenAt = history.textSeenAt(sent)
  const others = twinsOf(sent).filter((twin) => twin !== sent)
  if (history.shows('store') || seenAt < sent.calledAt || others.length === 0) return false
  if (compactedAt(history, history.session(sent.input.session)) <= seenAt) return true
  const resets = history.inputs.filter(({ input }) => input.kind === 'reset')
  return others.some(({ firstSeen, variants }) => {
    const removals = [...history.crashes, ...[...resets, ...variants].map(({ calledAt }) => calledAt)]
    return firstSeen && removals.some((at) => at > firstSeen.at && at < seenAt)
  })
}

/** Of two inputs with equal text and one sight of it, the one that met a crash before that is the one that was lost. */
function lostOf({ crashes }: View, sent: Sent): Sent {
  const crashAt = crashes.findLast((at) => at < sent.calledAt) ?? -1
  const isLost = ({ acceptedAt = crashAt, firstSeen }: Sent): boolean =>
    acceptedAt < crashAt && !!firstSeen && firstSeen.at > sent.calledAt
  return twinsOf(sent).find(isLost) ?? sent
}

/** It ended unseen by the model, with no cancel and no fault since its call. */
const endsByItself = ({ faults, crashes }: View, { calledAt, endedAt, cancelledAt, firstSeen }: Sent): boolean =>
  endedAt !== undefined &&
  cancelledAt === undefined &&
  !firstSeen &&
  ![...faults, ...crashes].some((at) => at > calledAt && at < endedAt)

export const acceptedIsNotLost: Rule = defineRule({
  id: 'accepted-is-not-lost',
  says: 'Once faults stop and interrupts are answered, each accepted message has reached the model or has a visible end.',
  reached: 'an accepted message reaches the model, or a fault or a cancel ends it, and the session comes to rest',
  needsCrash: true,
  needs: ['client', 'model'],
  uses: ['store'],
  judge(history) {
    const { inputs, traits, calmAt, endAt, crashes } = history
    // A probe can wake input that was stuck, so a runtime that resumes by itself is judged before the probe.
    const dueAt = traits.resumes ? (calmAt ?? endAt) : endAt
    if (dueAt === undefined) return undefined
    const cancelled = cancelledIn(history)
    let failsByItself: boolean | undefined
    return forAll(inputs, (sent) => {
      const { input, acceptedAt, endedAt } = sent
      if (acceptedAt === undefined || acceptedAt > dueAt || sent.calledAt > (calmAt ?? dueAt)) return undefined
      if (!sent.isTraceable) return undefined
      if ((deliveredAt(history, sent) ?? dueAt) < dueAt) return held
      if ((endedAt ?? dueAt) < dueAt) {
        // A visible end is no loss, but a runtime that fails its input for no reason has shown nothing.
        failsByItself ??= inputs.some((other) => endsByItself(history, other))
        return failsByItself ? undefined : held
      }
      if (cancelled(input) || mayBeMistaken(history, sent)) return undefined
      const lost = lostOf(history, sent)
      const message = `${lost.input.id} was accepted, and neither reached the model nor ended`
      const crashAt = crashes.find((at) => at > (lost.acceptedAt as number))
      return broken({ cause: 'lost', sent: lost }, message, lost.acceptedAt, crashAt, dueAt)
    })
  },
})
