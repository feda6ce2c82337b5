import type { Variant } from '../design.ts'
import { sessionActions } from '../session-actions.ts'
import { serverCalls } from '../tools.ts'
import { retryingChart } from '../variants/retries-tools.ts'

export const callIdByPosition: Variant = {
  says: "Call ids go by position, so after a crash the unfinished one of two calls runs under the finished one's id.",
  breaks: 'effects-do-not-repeat',
  callChart: retryingChart,
  sessionActions: {
    ...sessionActions,
    dispatchTools(session, cause) {
      const { turn, conversation, permissions } = session.ledger
      const [first] = conversation.messages.findLast(({ role }) => role !== 'tool')?.calls ?? []
      const [call] = serverCalls(session.ledger)
      const isShifted = first && !conversation.open.some((open) => open.call.id === first.id)
      if (!isShifted || !call || !turn?.talks || permissions.dispatchOf(call.id)?.type !== 'run')
        return sessionActions.dispatchTools(session, cause)
      const effect = {
        call: { ...call, id: first.id },
        scope: permissions.grant.scope,
        network: permissions.grant.network,
      }
      session.writer.whenDurable(() =>
        session.host.port.ask({ type: 'tool', session: session.id, effect }, ({ text }) =>
          session.during(turn, 'RESULT', { text, callId: call.id }),
        ),
      )
    },
  },
}
