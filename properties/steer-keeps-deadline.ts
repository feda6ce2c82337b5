import { type ItemCheck, judgeItem } from './support/item.ts'
import { both, broken, defineRule, type Finding, forAll, held, type Rule } from './support/rule.ts'
import type { View } from './support/view.ts'

/** The deadline of a work item's run, as its runner reports it. */
const checkItem: ItemCheck = ({ run }, event) => {
  if (run?.deadline === undefined || !('deadline' in event)) return undefined
  if (event.deadline <= run.deadline) return event.type !== 'poll' || run.acknowledged.length > 0 ? held : undefined
  return {
    cause: 'run-extended',
    fails: `the deadline of ${run.id} moved ${event.deadline - run.deadline} ms later`,
    by: ['work'],
  }
}

/** The deadline of a runtime's turn, as its requests report it. */
function judgeTurns(history: View): Finding {
  const firsts = new Map<string, { at: number; now: number; deadline: number }>()
  return forAll(history.requests, ({ at, now, event, found }) => {
    const { turn, deadline } = event.request
    if (turn === undefined || deadline === undefined) return undefined
    const run = `${event.session} ${turn}`
    const first = firsts.get(run)
    if (!first) return void firsts.set(run, { at, now, deadline })
    if (deadline > first.deadline) {
      return broken(
        { cause: 'turn-extended' },
        `the deadline of ${turn} moved ${deadline - first.deadline} ms later`,
        first.at,
        at,
      )
    }
    if (now > first.deadline)
      return broken({ cause: 'past-deadline' }, `${turn} went on after its deadline`, first.at, at)
    return now > first.now && found.some(({ sent }) => sent.input.kind === 'steer') ? held : undefined
  })
}

export const steerKeepsDeadline: Rule = defineRule({
  id: 'steer-keeps-deadline',
  says: "No steer and no recovery moves the run's deadline later.",
  reached: 'a run that has a deadline is steered or started again',
  needs: [['deadline', 'platform']],
  checkItem,
  judge: (history) => both(judgeTurns(history), judgeItem(history, checkItem)),
})
