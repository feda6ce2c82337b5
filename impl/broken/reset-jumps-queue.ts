import type { Variant } from '../design.ts'
import { sessionActions } from '../session-actions.ts'

export const resetJumpsQueue: Variant = {
  says: "A queued reset clears the conversation at once, so a running tool's result follows no call.",
  breaks: 'requests-are-well-formed',
  sessionActions: {
    ...sessionActions,
    admit(session, cause) {
      sessionActions.admit(session, cause)
      if (cause.entry?.input.kind === 'reset') session.ledger.conversation.reset()
    },
  },
}
