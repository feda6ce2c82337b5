import { EVENT_OF_RECORD, inputChart, NO_FACTS } from '../model/charts/input.ts'
import { broken, defineRule, forAll, held, type Rule } from './support/rule.ts'

export const followsTheModel: Rule = defineRule({
  id: 'follows-the-model',
  says: "Each input's records are a path through the input chart.",
  reached: 'an input has a record',
  needs: ['store'],
  judge: (history) =>
    forAll(history.inputs, (sent) => {
      const { input, records } = sent
      let state = inputChart.initial
      let last: (typeof records)[number] | undefined
      for (const next of records) {
        const event = EVENT_OF_RECORD.get(next.record.type)
        if (!event) continue
        const move = state.next(event, NO_FACTS, undefined)
        // The other regions follow live events too; a record must move the input's fate.
        if (move.transitions.length === 0 || (state.is('absent') && event !== 'RECOVER')) {
          const place = last ? `after ${last.record.type}` : 'as its first record'
          return broken(
            { cause: 'no-transition', sent },
            `${input.id} has ${next.record.type} ${place}`,
            last?.at,
            next.at,
          )
        }
        state = move.to
        last = next
      }
      return last ? held : undefined
    }),
})
