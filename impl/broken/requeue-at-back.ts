import type { Variant } from '../design.ts'
import { sessionActions } from '../session-actions.ts'

export const requeueAtBack: Variant = {
  says: 'A steer that a failed turn could not take is put back behind later input.',
  breaks: 'order-is-kept',
  sessionActions: {
    ...sessionActions,
    endTurn(session, cause, outcome) {
      const {
        queue,
        steers: [first],
      } = session.ledger
      if (outcome === 'failed' && first && queue.delete(first)) queue.add(first)
      sessionActions.endTurn(session, cause, outcome)
    },
  },
}
