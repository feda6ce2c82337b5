import { forAllGated, type Gated } from './support/approvals.ts'
import { both, broken, defineRule, type Finding, held, type Rule } from './support/rule.ts'

function judgeEffect({ at, event, questions, allow, deny }: Gated): Finding {
  const { name, id } = event.effect.call
  if (deny) return broken({ cause: 'denied' }, `${name} (${id}) was denied, and ran`, deny.acceptedAt, at)
  if (allow) return undefined
  const [question] = questions
  if (question)
    return broken({ cause: 'unanswered' }, `${name} (${id}) ran while its question was open`, question.at, at)
  return broken({ cause: 'unasked' }, `${name} (${id}) needs approval, and ran with no question`, at)
}

export const deniedNeverRuns: Rule = defineRule({
  id: 'denied-never-runs',
  says: 'A tool call that needs approval has no effect while its question is open, or after it is denied.',
  reached: 'a denial is accepted',
  needsCrash: true,
  needs: ['client', 'tool'],
  judge: (history) =>
    both(
      forAllGated(history, judgeEffect),
      history.inputs.some(({ input, acceptedAt }) => input.decision === 'deny' && acceptedAt !== undefined)
        ? held
        : undefined,
    ),
})
