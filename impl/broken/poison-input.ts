import type { Variant } from '../design.ts'
import { sessionFacts } from '../session-facts.ts'

export const poisonInput: Variant = {
  says: 'An input that kills the host is tried again without end.',
  breaks: 'recovery-converges',
  sessionFacts: { ...sessionFacts, outOfAttempts: () => false },
}
