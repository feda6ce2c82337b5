import type { Variant } from '../design.ts'
import { sessionActions } from '../session-actions.ts'
import { sessionFacts } from '../session-facts.ts'

export const retryKeepsPartialReply: Variant = {
  says: 'The text of a reply that broke off is stored as a whole reply before the request is tried again.',
  breaks: 'output-is-fresh',
  sessionFacts: {
    ...sessionFacts,
    mayRetry: (session) =>
      sessionFacts.mayRetry(session) || (!!session.cause.text && session.ledger.turn?.failures === 1),
  },
  sessionActions: {
    ...sessionActions,
    askModel(session, cause) {
      if (cause.text && session.ledger.turn?.failures) sessionActions.logReply(session, { text: cause.text, calls: [] })
      sessionActions.askModel(session, cause)
    },
  },
}
