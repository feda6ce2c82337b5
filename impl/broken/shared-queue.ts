import type { Variant } from '../design.ts'
import type { Entry } from '../entry.ts'
import type { Session } from '../session.ts'
import { sessionActions } from '../session-actions.ts'
import { sessionFacts } from '../session-facts.ts'

const foreign = (session: Session): Entry[] =>
  [...session.host.sessions.values()].flatMap((other) => (other === session ? [] : other.ledger.steers))

export const sharedQueue: Variant = {
  says: 'One steer queue serves all sessions of a host.',
  breaks: 'right-target',
  sessionFacts: {
    ...sessionFacts,
    hasSteers: (session) =>
      session.ledger.turn?.talks === true && foreign(session).length + session.ledger.joinable.length > 0,
  },
  sessionActions: {
    ...sessionActions,
    joinSteers(session, cause) {
      for (const steer of foreign(session)) {
        steer.fold('JOIN')
        session.ledger.conversation.addSteer(steer.input)
      }
      sessionActions.joinSteers(session, cause)
    },
  },
}
