import { broken, defineRule, forAll, held, type Rule } from './support/rule.ts'
import type { Found } from './support/token-scan.ts'

function placeOf({ message, setting }: Found): [cause: string, words: string] {
  if (message) return [`in-${message.role}-message`, `a message with the role ${message.role}`]
  return setting === undefined ? ['in-system-prompt', 'the system prompt'] : ['in-setting', setting]
}

export const steerIsUserMessage: Rule = defineRule({
  id: 'steer-is-user-message',
  says: "A steer's text reaches the model in a user message, and nowhere else in a request.",
  reached: 'a steer reaches the model',
  needs: ['client', 'model'],
  compares: 'settings',
  judge: (history) =>
    forAll(history.requests, (request) =>
      forAll(request.found, (found) => {
        const { sent, message } = found
        const { id, kind, operator } = sent.input
        // An operator's reply answers a hand-off, so it is that tool's result.
        if (kind !== 'steer' || operator) return undefined
        if (message?.role === 'user') return held
        const [cause, place] = placeOf(found)
        return broken({ cause, sent }, `the steer ${id} reached the model in ${place}`, sent.calledAt, request.at)
      }),
    ),
})
