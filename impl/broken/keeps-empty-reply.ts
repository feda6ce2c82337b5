import type { Variant } from '../design.ts'
import { sessionActions } from '../session-actions.ts'

export const keepsEmptyReply: Variant = {
  says: 'A failed request leaves an empty assistant message, and the provider refuses each later one.',
  breaks: 'recovery-converges',
  sessionActions: {
    ...sessionActions,
    endTurn(session, cause, outcome) {
      if (cause.text === '' && outcome === 'failed') sessionActions.logReply(session, cause)
      sessionActions.endTurn(session, cause, outcome)
    },
  },
}
