import type { Variant } from '../design.ts'
import { sessionActions } from '../session-actions.ts'

export const endOfTurnGap: Variant = {
  says: 'A steer that comes after the last look at the queue, before the turn ends, is never delivered.',
  breaks: 'accepted-is-not-lost',
  sessionActions: {
    ...sessionActions,
    endTurn(session, cause, outcome) {
      const { ledger } = session
      const seen = new Set(ledger.steers)
      session.writer.whenDurable(() => {
        for (const steer of ledger.steers) if (!seen.has(steer)) ledger.queue.delete(steer)
      })
      sessionActions.endTurn(session, cause, outcome)
    },
  },
}
