import { RESULT } from '../../model/records.ts'
import type { Variant } from '../design.ts'
import { sessionActions } from '../session-actions.ts'
import { serverCalls } from '../tools.ts'

export const reportsTools: Variant = {
  says: 'Reports a tool call that a crash cut off as unknown, and does not run it again.',
  sessionActions: {
    ...sessionActions,
    retry(session, cause) {
      sessionActions.retry(session, cause)
      for (const { id } of serverCalls(session.ledger)) {
        session.log({ type: RESULT, turn: session.ledger.turn?.id, callId: id, text: 'unknown: the host stopped' })
      }
    },
  },
}
