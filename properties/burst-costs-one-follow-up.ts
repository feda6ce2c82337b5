import { itemRule, missing } from './support/item.ts'
import { held, type Rule } from './support/rule.ts'

export const burstCostsOneFollowUp: Rule = itemRule({
  id: 'burst-costs-one-follow-up',
  says: 'With no faults, a burst during one run costs that run and at most one follow-up, which skips if all was absorbed.',
  reached: 'a run follows another, with no fault before it',
  checkItem({ run, absorbed, isDisturbed }, event) {
    if (isDisturbed || !run) return undefined
    if (event.type === 'finish') return run.sees.length > run.standsFor.length ? held : undefined
    if (event.type !== 'work') return undefined
    if (run.hasWorked)
      return { cause: 'worked-twice', fails: `${run.id} did the whole work a second time`, by: ['work'] }
    if (missing(run.standsFor, absorbed).length > 0) return undefined
    return {
      cause: 'not-skipped',
      fails: `${run.id} worked, although all that it stands for was absorbed`,
      by: ['acknowledged', 'publish'],
    }
  },
})
