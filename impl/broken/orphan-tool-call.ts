import type { Variant } from '../design.ts'
import { sessionActions } from '../session-actions.ts'

export const orphanToolCall: Variant = {
  says: 'After a crash, a tool call with no result stays in the conversation.',
  breaks: 'requests-are-well-formed',
  sessionActions: {
    ...sessionActions,
    retry(session, cause) {
      const { conversation } = session.ledger
      conversation.open = conversation.interrupts
      sessionActions.retry(session, cause)
    },
  },
}
