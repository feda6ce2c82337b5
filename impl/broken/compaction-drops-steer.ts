import type { ModelRequest } from '../../model/vocabulary.ts'
import type { Variant } from '../design.ts'
import type { Turn } from '../ledger.ts'
import { Session } from '../session.ts'

const WINDOW = 8

export const compactionDropsSteer: Variant = {
  says: 'A long request is cut back to its last user message, which loses the first of two steers that joined together.',
  breaks: 'accepted-is-not-lost',
  Session: class extends Session {
    override requestFor(turn: Turn): ModelRequest {
      const request = super.requestFor(turn)
      const { messages } = request
      if (messages.length <= WINDOW) return request
      return { ...request, messages: messages.slice(messages.findLastIndex(({ role }) => role === 'user')) }
    }
  },
}
