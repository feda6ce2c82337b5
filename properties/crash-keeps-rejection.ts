import { held, type Rule, standingRule } from './support/rule.ts'
import { has, LOGGED, REJECTION_COMMITTED, REJECTION_STARTED } from './support/standing.ts'

export const crashKeepsRejection: Rule = standingRule({
  id: 'crash-keeps-rejection',
  says: 'Once the append of a rejection has started, a crash or a failed write leaves the input absent or rejected.',
  reached: 'a crash or a failed write follows the start of such an append',
  needs: ['store'],
  check(before, mark) {
    if ((mark !== 'crashed' && mark !== 'write-failed') || !has(before, REJECTION_STARTED)) return undefined
    if (has(before, REJECTION_COMMITTED) || !has(before, LOGGED)) return held
    return {
      cause: 'left-pending',
      fails: 'was being rejected, and was left pending in the log',
      by: ['logged', 'rejection-started'],
    }
  },
})
