import { deliveredOnce } from './delivered-once.ts'
import {
  both,
  broken,
  defineRule,
  type Finding,
  forAll,
  held,
  judgeStandings,
  type Rule,
  type StandingCheck,
} from './support/rule.ts'
import type { Sent } from './support/sent.ts'
import { advance, has, RAN, REJECTION_COMMITTED, TOLD_REJECTED } from './support/standing.ts'

const check: StandingCheck = (before, mark) => {
  const standing = advance(before, mark)
  if (!has(standing, TOLD_REJECTED | REJECTION_COMMITTED)) return undefined
  if (!has(standing, RAN)) return held
  return { cause: 'ran', fails: 'was rejected, and ran', by: ['told-rejected', 'rejection-committed', 'ran'] }
}

/** A conflict is about the id. If the input that had the id is lost, a later call may take it, and other rules judge that. */
function judgeConflict(sent: Sent): Finding {
  const { input, conflictAt, calls, trail } = sent
  if (conflictAt === undefined) return undefined
  const ranAt = trail.find(({ mark }) => mark === 'ran')?.at
  if (ranAt === undefined) return held
  if (calls.some(({ at, receipt }) => at > conflictAt && at < ranAt && receipt?.status !== 'conflict')) return undefined
  return broken({ cause: 'conflict-ran', sent }, `${input.id} was refused as a conflict, and ran`, conflictAt, ranAt)
}

export const rejectedNeverRuns: Rule = defineRule({
  id: 'rejected-never-runs',
  says: 'Rejected input is never applied, and never reaches the model or a tool.',
  reached: 'a sender is told "rejected", or a rejection is committed',
  needsCrash: true,
  needs: ['client', ['store', 'model']],
  uses: ['store', 'model', 'tool'],
  lookalike: deliveredOnce,
  check,
  judge: (history) => both(judgeStandings(history, check), forAll(history.inputs, judgeConflict)),
})
