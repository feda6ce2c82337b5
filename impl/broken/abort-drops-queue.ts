import type { Variant } from '../design.ts'
import { sessionActions } from '../session-actions.ts'

export const abortDropsQueue: Variant = {
  says: 'Aborting a turn silently empties the queue.',
  breaks: 'accepted-is-not-lost',
  sessionActions: {
    ...sessionActions,
    endTurn(session, cause, outcome) {
      sessionActions.endTurn(session, cause, outcome)
      if (outcome === 'aborted') session.ledger.queue.clear()
    },
  },
}
