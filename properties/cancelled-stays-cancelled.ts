import { APPLIED, JOINED, SETTLED } from '../model/records.ts'
import { broken, forAll, held, type Rule } from './support/rule.ts'

export const cancelledStaysCancelled: Rule = {
  id: 'cancelled-stays-cancelled',
  says: 'An acknowledged cancel is not undone by recovery, a retry or a late reply.',
  reached: 'a cancel is acknowledged',
  needs: ['client', ['store', 'model']],
  uses: ['store', 'model'],
  judge: (history) =>
    forAll(history.inputs, ({ input, acceptedAt }) => {
      if (input.kind !== 'cancel' || acceptedAt === undefined) return undefined
      const { ids, logged, committed } = history.session(input.session)
      const target = logged.get(input.target ?? '') ?? ids.get(input.target ?? '')?.[0]
      if (!target || target.calledAt > acceptedAt) return undefined
      const { id } = target.input
      const goesOn = committed.find(({ at, event: { type, inputId, outcome, calls, turn } }) => {
        if (at < acceptedAt) return false
        if (inputId !== id) return turn === id && calls !== undefined
        return type === APPLIED || type === JOINED || (type === SETTLED && outcome === 'completed')
      })
      // Its text may stay in the conversation. It runs if it is what the model is asked to answer.
      const asked = history.requests.find(({ at, event, found }) => {
        if (at < acceptedAt || event.session !== input.session) return false
        if (event.request.turn !== undefined) return event.request.turn === id
        return target.namesakes.length === 1 && found.at(-1)?.sent === target
      })
      const ranAt = goesOn?.at ?? asked?.at
      return ranAt === undefined ? held : broken(`${id} was cancelled, and went on`, acceptedAt, ranAt)
    }),
}
