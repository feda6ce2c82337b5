import type { Variant } from '../design.ts'
import { sessionFacts } from '../session-facts.ts'
import { serverCalls } from '../tools.ts'

export const reportsTools: Variant = {
  says: 'Reports a tool call that a crash cut off to its caller: the turn fails, and the model is not asked again.',
  sessionFacts: {
    ...sessionFacts,
    outOfAttempts: (session) => sessionFacts.outOfAttempts(session) || serverCalls(session.ledger).length > 0,
  },
}
