import type { Variant } from '../design.ts'
import { sessionFacts } from '../session-facts.ts'

export const turnAbandoned: Variant = {
  says: 'Recovery counts a turn that had begun as completed, and does not ask the model again.',
  breaks: 'accepted-is-answered',
  sessionFacts: {
    ...sessionFacts,
    owesReply: (session) => sessionFacts.owesReply(session) && session.ledger.turn?.attempts === 1,
  },
}
