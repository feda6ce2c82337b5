import {
  broken,
  defineRule,
  type Finding,
  forAll,
  held,
  judgeStandings,
  type Rule,
  type StandingCheck,
} from './support/rule.ts'
import { has, LOGGED, RAN, REJECTION_COMMITTED, REJECTION_STARTED } from './support/standing.ts'
import type { View } from './support/view.ts'

const check: StandingCheck = (before, mark) => {
  if ((mark !== 'crashed' && mark !== 'write-failed') || !has(before, REJECTION_STARTED)) return undefined
  if (has(before, REJECTION_COMMITTED) || !has(before, LOGGED)) return held
  return {
    cause: 'left-pending',
    fails: 'was being rejected, and was left pending in the log',
    by: ['logged', 'rejection-started'],
  }
}

/** With an opaque store, a run without the crash shows what the answer would have been. */
function judgeByUncrashedRun({ inputs, history: { wouldReject = [], events } }: View): Finding {
  return forAll(inputs, (sent) => {
    const { input, calls, equalTexts, crashedAt, trail } = sent
    const [call] = calls
    if (!call || calls.length > 1 || equalTexts.length > 1) return undefined
    // A call that writes nothing has no crash point inside it, and the nearest is at its receipt.
    if (call.receipt?.status === 'rejected')
      return events[(call.answeredAt as number) + 1]?.type === 'fault' && !has(sent.standing, RAN) ? held : undefined
    if (!wouldReject.includes(call.id)) return undefined
    const ranAt = trail.find(({ mark }) => mark === 'ran')?.at
    if (ranAt === undefined) return held
    return broken(
      { cause: 'ran', sent },
      `${input.id} is rejected if no crash comes, and ran after one inside its call`,
      call.at,
      crashedAt,
      ranAt,
    )
  })
}

export const crashKeepsRejection: Rule = defineRule({
  id: 'crash-keeps-rejection',
  says: 'A crash or a failed write in the middle of a rejection leaves the input absent or rejected.',
  reached:
    "a crash or a failed write follows the start of a rejection's append; with an opaque store, a crash falls in or at the end of a call that is rejected",
  needs: [['store', 'model']],
  uses: ['store'],
  check,
  judge: (history) => (history.shows('store') ? judgeStandings(history, check) : judgeByUncrashedRun(history)),
})
