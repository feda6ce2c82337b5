import type { Variant } from '../design.ts'
import { sessionActions } from '../session-actions.ts'

export const cancelInMemory: Variant = {
  says: 'A cancel takes its input out of the queue in memory only, so recovery runs it.',
  breaks: 'cancelled-stays-cancelled',
  sessionActions: {
    ...sessionActions,
    cancel(session, cause) {
      session.ledger.entries.get(cause.entry?.input.target ?? '')?.fold('SETTLE')
      sessionActions.cancel(session, cause)
    },
  },
}
