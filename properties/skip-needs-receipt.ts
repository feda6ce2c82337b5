import { itemRule, missing } from './support/item.ts'
import { held, type Rule } from './support/rule.ts'

export const skipNeedsReceipt: Rule = itemRule({
  id: 'skip-needs-receipt',
  says: 'A queued run skips only on an authentic receipt, written after the output, that covers all that it stands for.',
  reached: 'a run skips',
  checkItem({ run, receipts }, event) {
    if (event.type !== 'finish' || event.outcome !== 'skipped' || !run) return undefined
    if (receipts.some((covers) => missing(run.standsFor, covers).length === 0)) return held
    return {
      cause: 'no-receipt',
      fails: `${run.id} skipped, with no sound receipt for ${run.standsFor.join(', ')}`,
      by: ['receipt'],
    }
  },
})
