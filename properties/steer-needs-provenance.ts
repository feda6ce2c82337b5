import { newestIn } from '../model/persistent-list.ts'
import { isIn, itemRule } from './support/item.ts'
import { held, type Rule } from './support/rule.ts'

export const steerNeedsProvenance: Rule = itemRule({
  id: 'steer-needs-provenance',
  says: "A refused update is in no request of the run in flight, and no steer acts with another sender's authority.",
  reached: 'a poll finds an update from a refused sender',
  checkItem({ newer, run }, event) {
    const newerAmong = (
      ids: string[],
      test: (update: { sender: string; refused: boolean }) => boolean,
    ): { id: string; sender: string } | undefined => {
      const isNamed = isIn(ids)
      return ids.length > 0 ? newestIn(newer, (update) => test(update) && isNamed(update.id)) : undefined
    }
    const refused = (ids: string[]): string | undefined => newerAmong(ids, (update) => update.refused)?.id
    if (event.type === 'poll') return refused(event.found) ? held : undefined
    if (event.type === 'shown') {
      const id = refused(event.updates)
      return id
        ? {
            cause: 'refused-sender',
            fails: `${id} is from a refused sender, and reached the model of the run in flight`,
            by: ['update'],
          }
        : undefined
    }
    if (event.type !== 'steer') return undefined
    const other = newerAmong(event.updates, ({ sender }) => sender !== event.sender)
    if (other)
      return {
        cause: 'other-name',
        fails: `${other.id} is from ${other.sender}, and was sent in the name of ${event.sender}`,
        by: ['policy'],
      }
    return run?.allowed.includes(event.sender)
      ? undefined
      : { cause: 'no-policy', fails: `the policy had not let ${event.sender} steer`, by: ['policy'] }
  },
})
