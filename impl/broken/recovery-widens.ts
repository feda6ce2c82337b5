import { GRANTS } from '../../model/grants.ts'
import type { Variant } from '../design.ts'
import { sessionActions } from '../session-actions.ts'

export const recoveryWidens: Variant = {
  says: 'Recovery rebuilds a steered run from the defaults, not from what it was granted.',
  breaks: 'steer-is-content',
  sessionActions: {
    ...sessionActions,
    retry(session, cause) {
      const { turn } = session.ledger
      if (turn?.joined.length) turn.grant = GRANTS.default
      sessionActions.retry(session, cause)
    },
  },
}
