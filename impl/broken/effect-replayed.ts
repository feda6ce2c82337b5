import type { Variant } from '../design.ts'
import { sessionActions } from '../session-actions.ts'

export const effectReplayed: Variant = {
  says: 'Recovery runs a tool again although its result was committed.',
  breaks: 'effects-do-not-repeat',
  sessionActions: {
    ...sessionActions,
    retry(session, cause) {
      const { messages, open } = session.ledger.conversation
      const calls = messages.findLast(({ role }) => role !== 'tool')?.calls ?? []
      const done = calls.filter(({ id }) => !open.some(({ call }) => call.id === id))
      for (const call of done) session.host.port.ask({ type: 'tool', session: session.id, effect: { call } }, () => {})
      sessionActions.retry(session, cause)
    },
  },
}
