import { isMessage } from '../model/grants.ts'
import { broken, forAll, held, type Rule } from './support/rule.ts'

export const deliveredOnce: Rule = {
  id: 'delivered-once',
  says: 'One input appears once in the conversation.',
  reached: 'a message reaches the model',
  needs: ['client', 'model'],
  judge: (history) =>
    forAll(history.inputs, (sent) => {
      const { input, firstSeen, doubledAt, calledAt } = sent
      if (!firstSeen || !isMessage(input) || input.operator) return undefined
      return doubledAt === undefined
        ? held
        : broken({ cause: 'doubled', sent }, `${input.id} is in one request twice`, calledAt, doubledAt)
    }),
}
