import { SETTLED } from '../../model/records.ts'
import type { Variant } from '../design.ts'
import { sessionActions } from '../session-actions.ts'

export const settlesTwice: Variant = {
  says: 'A cancel writes the end of a running input a second time.',
  breaks: 'follows-the-model',
  sessionActions: {
    ...sessionActions,
    cancel(session, cause) {
      const target = session.ledger.entries.get(cause.entry?.input.target ?? '')
      if (target && !target.isQueued) session.log({ type: SETTLED, inputId: target.input.id, outcome: 'aborted' })
      sessionActions.cancel(session, cause)
    },
  },
}
