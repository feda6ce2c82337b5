import { held, type Rule, standingRule } from './support/rule.ts'
import { has, WAS_UNDECIDED } from './support/standing.ts'

export const noUndecidedRejection: Rule = standingRule({
  id: 'no-undecided-rejection',
  says: 'No committed state of the log holds an input without its outcome if that input is then rejected.',
  reached: 'an input is rejected',
  needs: ['store'],
  check(before, mark) {
    if (mark !== 'rejection-started' && mark !== 'rejection-committed' && mark !== 'told-rejected') return undefined
    if (!has(before, WAS_UNDECIDED)) return held
    return { cause: 'undecided', fails: 'stood in the log with no outcome, and was then rejected', by: ['logged'] }
  },
})
