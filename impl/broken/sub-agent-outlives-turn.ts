import type { Variant } from '../design.ts'
import { sessionActions } from '../session-actions.ts'

export const subAgentOutlivesTurn: Variant = {
  says: "A cancel or a timeout ends the parent's turn only, and its sub-agent goes on to run tools.",
  breaks: 'cancelled-stays-cancelled',
  sessionActions: {
    ...sessionActions,
    dispatchTools(session, cause) {
      const { ledger } = session
      const { turn } = ledger
      let hasStarted = false
      // Once it has started, a sub-agent sees a session in which its turn never ends.
      const view = Object.create(session, {
        ledger: { value: Object.create(ledger, { turn: { get: () => (hasStarted ? turn : ledger.turn) } }) },
        send: { value: session.send.bind(session) },
        during: { value: session.during.bind(session) },
      })
      sessionActions.dispatchTools(view, cause)
      session.writer.whenDurable(() => {
        hasStarted = true
      })
    },
  },
}
