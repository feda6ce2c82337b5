import type { Variant } from '../design.ts'
import { sessionActions } from '../session-actions.ts'
import { sessionFacts } from '../session-facts.ts'

export const waits: Variant = {
  says: 'Resumes nothing by itself: a turn that was cut off fails, and the queue waits for the next input.',
  traits: { resumes: false },
  sessionFacts: { ...sessionFacts, outOfAttempts: () => true },
  sessionActions: {
    ...sessionActions,
    startNext(session, cause) {
      const isAwake = [...session.ledger.entries.values()].some(({ call, reason }) => call && !reason)
      if (isAwake) sessionActions.startNext(session, cause)
    },
  },
}
