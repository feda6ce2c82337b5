import { listOf } from '../model/persistent-list.ts'
import { itemRule } from './support/item.ts'
import { held, type Rule } from './support/rule.ts'

export const updateIsNeverLost: Rule = itemRule({
  id: 'update-is-never-lost',
  says: 'Each update is covered by the output of a run that absorbed it, or by a later run that works.',
  reached: 'the work item comes to rest',
  needsCrash: true,
  checkItem({ owed }, event) {
    if (event.type !== 'rest') return undefined
    return !owed
      ? held
      : {
          cause: 'lost',
          fails: `no output covers ${listOf(owed).join(', ')}, and no run is left`,
          by: ['receipt', 'finish'],
        }
  },
})
