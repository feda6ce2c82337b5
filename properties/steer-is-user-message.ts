import { broken, forAll, held, type Rule } from './support/rule.ts'

export const steerIsUserMessage: Rule = {
  id: 'steer-is-user-message',
  says: "A steer's text reaches the model in a user message, and nowhere else.",
  reached: 'a steer reaches the model',
  needs: ['client', 'model'],
  judge: (history) =>
    forAll(history.requests, ({ at, found }) =>
      forAll(found, ({ sent: { input, calledAt }, message }) => {
        // An operator's reply answers a hand-off, so it is that tool's result.
        if (input.kind !== 'steer' || input.operator) return undefined
        if (message?.role === 'user') return held
        const place = message ? `a ${message.role} message` : 'the system prompt'
        return broken(`the steer ${input.id} reached the model in ${place}`, calledAt, at)
      }),
    ),
}
