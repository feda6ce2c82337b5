import { itemRule, missing } from './support/item.ts'
import { held, type Rule } from './support/rule.ts'

export const outputIsFresh: Rule = itemRule({
  id: 'output-is-fresh',
  says: 'Published output reflects every update whose delivery was acknowledged.',
  reached: 'a run publishes',
  checkItem({ run }, event) {
    if (event.type !== 'publish' || !run) return undefined
    const stale = missing([...run.standsFor, ...run.acknowledged], event.reflects)
    return stale.length === 0
      ? held
      : { cause: 'stale', fails: `the output of ${run.id} does not reflect ${stale.join(', ')}`, by: ['acknowledged'] }
  },
})
