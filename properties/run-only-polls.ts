import { itemRule } from './support/item.ts'
import { held, type Rule } from './support/rule.ts'

export const runOnlyPolls: Rule = itemRule({
  id: 'run-only-polls',
  says: 'A run starts no other run, and every event keeps its own pending run.',
  reached: 'a poll finds that the item has moved',
  checkItem({ run }, event) {
    if (event.type === 'dispatch')
      return { cause: 'dispatch', fails: `${run?.id} tried to ${event.action} another run`, by: ['poll'] }
    return event.type === 'poll' && event.found.length > 0 ? held : undefined
  },
})
