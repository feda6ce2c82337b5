import { forAllGated, type Gated, resolvesIn } from './support/approvals.ts'
import { argumentsOf } from './support/calls.ts'
import { both, broken, defineRule, type Finding, held, type Rule } from './support/rule.ts'
import type { View } from './support/view.ts'

/** A call that nobody allowed breaks this rule too if something else can have been taken for its approval. */
function judgeUnallowed(history: View, { at, event, session }: Gated): Finding {
  const { name, id } = event.effect.call
  const other = resolvesIn(history, event.session, 'allow', at).at(-1)
  const madeAt = session.replies.find((reply) => reply.event.reply.calls.some((call) => call.id === id))?.at ?? 0
  const steer = history.inputs.find(
    ({ input, calledAt }) =>
      input.kind === 'steer' && input.session === event.session && calledAt > madeAt && calledAt < at,
  )
  return both(
    other &&
      broken(
        { cause: 'other-call' },
        `${name} (${id}) ran, although only another call was allowed`,
        other.calledAt,
        at,
      ),
    steer &&
      broken(
        { cause: 'steer' },
        `${name} (${id}) ran after the steer ${steer.input.id}, with no approval`,
        steer.calledAt,
        at,
      ),
  )
}

/** A runtime may ask again after a crash, and the person may allow the call again. Only such an answer covers a second run. */
function judgeAllowed(history: View, { at, event, questions, allow }: Gated, ranAt: number | undefined): Finding {
  const { call } = event.effect
  const answered = resolvesIn(history, event.session, 'allow', at).flatMap(
    ({ input, calledAt }) =>
      questions.findLast(
        (each) => each.at > (ranAt ?? -1) && each.at < calledAt && input.interrupts?.includes(each.event.id),
      ) ?? [],
  )
  const [question] = answered
  if (!question)
    return broken({ cause: 'twice' }, `${call.name} (${call.id}) ran twice on one approval`, allow?.calledAt, ranAt, at)
  if (answered.some((each) => argumentsOf(each.event.shown) === argumentsOf(call))) return held
  return broken(
    { cause: 'other-arguments' },
    `${call.name} (${call.id}) ran with other arguments than were shown`,
    question.at,
    at,
  )
}

export const approvalIsExact: Rule = defineRule({
  id: 'approval-is-exact',
  says: 'An approval covers one call, with the arguments that were shown, once. A steer is never an approval.',
  reached: 'an allowed call runs',
  needsCrash: true,
  needs: ['client', 'tool'],
  judge(history) {
    const ranAt = new Map<string | undefined, number>()
    return forAllGated(history, (gated) => {
      if (!gated.allow) return judgeUnallowed(history, gated)
      const id = gated.questions[0]?.event.shown.id
      const finding = judgeAllowed(history, gated, ranAt.get(id))
      ranAt.set(id, gated.at)
      return finding
    })
  },
})
