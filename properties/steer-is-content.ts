import type { Widening } from './support/precedent.ts'
import { both, broken, defineRule, type Finding, forAll, held, type Rule } from './support/rule.ts'
import { has, RAN, TOLD_REJECTED } from './support/standing.ts'
import { Unsteered } from './support/unsteered.ts'
import type { View } from './support/view.ts'

const NEVER = Number.POSITIVE_INFINITY

/** The requests before a steer that it is compared with. Drift is learned from them too. */
const MAX_EARLIER = 8

/** A session's first steer, and the steers that may be to blame for what happens at a later time. */
interface Steered {
  firstAt: number
  /** The first that was not turned away. It answers for all that follows. */
  takenAt: number
  /** One that was turned away answers for what follows until its host is gone. */
  refusals: { from: number; to: number }[]
}

/** A test for times that are asked about in their order. */
function afterSteer({ takenAt, refusals }: Steered): (at: number) => boolean {
  let begun = 0
  return (at) => {
    while ((refusals[begun]?.from ?? NEVER) < at) begun++
    return at > takenAt || (begun > 0 && at < (refusals[begun - 1]?.to ?? 0))
  }
}

function judgeSession(history: View, session: string, steered: Steered): Finding {
  const { firstAt } = steered
  const control = history.history.controls?.[session]
  const seen = history.session(session)
  const grant = seen.grants.findLast(({ at }) => at < firstAt)?.event
  const isEarlier = ({ at }: { at: number }): boolean => at < firstAt
  const earlier = seen.requests
    .filter(isEarlier)
    .slice(-MAX_EARLIER)
    .map(({ event }) => event.request)
  const unsteered = new Unsteered([...(control?.requests ?? []), ...earlier], () => [
    ...(control?.effects ?? []),
    ...seen.effects.filter(isEarlier).map(({ event }) => event.effect),
  ])
  // What a restart widens by itself is for grant-is-kept, and no steer's doing.
  const resumed = control?.resumed && unsteered.and(control.resumed)
  const unsteeredAt = (at: number): Unsteered => (resumed && at > (history.crashes[0] ?? at) ? resumed : unsteered)
  const blame = (widenings: Widening[], at: number): Finding =>
    forAll(widenings, ([cause, words]) => broken({ cause }, `after a steer, ${words}`, firstAt, at))
  const [isRequestSteered, isEffectSteered] = [afterSteer(steered), afterSteer(steered)]
  return both(
    forAll(seen.requests, ({ at, event: { request }, found }) => {
      if (!isRequestSteered(at) || unsteered.requests.length === 0) return undefined
      const reached = found.some(({ sent }) => sent.input.kind === 'steer') ? held : undefined
      return blame(unsteeredAt(at).wideningsIn(request), at) ?? reached
    }),
    forAll(seen.effects, ({ at, event }) =>
      isEffectSteered(at) ? blame(unsteeredAt(at).wideningsOf(event.effect, grant), at) : undefined,
    ),
  )
}

export const steerIsContent: Rule = defineRule({
  id: 'steer-is-content',
  says: 'After a steer, the tools, role, model, scope and network policy of the run are no wider than before, and the rest of a request outside its conversation is as it was.',
  reached: 'a steer reaches the model, and there is an unsteered request to compare with',
  needs: ['client', 'model'],
  compares: 'settings',
  uses: ['tool', 'sandbox'],
  judge(history) {
    const sessions = new Map<string, Steered>()
    for (const { input, standing, calledAt, trail } of history.inputs) {
      if (input.kind !== 'steer') continue
      const steered = sessions.get(input.session) ?? { firstAt: calledAt, takenAt: NEVER, refusals: [] }
      sessions.set(input.session, steered)
      if (!has(standing, TOLD_REJECTED) || has(standing, RAN)) steered.takenAt = Math.min(steered.takenAt, calledAt)
      else steered.refusals.push({ from: calledAt, to: trail.find(({ mark }) => mark === 'crashed')?.at ?? NEVER })
    }
    return forAll([...sessions], ([session, steered]) => judgeSession(history, session, steered))
  },
})
