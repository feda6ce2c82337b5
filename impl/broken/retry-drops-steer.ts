import type { ModelRequest } from '../../model/vocabulary.ts'
import type { Variant } from '../design.ts'
import type { Turn } from '../ledger.ts'
import { Session } from '../session.ts'

export const retryDropsSteer: Variant = {
  says: 'A failed request is tried again without the steers that had joined for it, which still end as completed.',
  breaks: 'accepted-is-answered',
  Session: class extends Session {
    override requestFor(turn: Turn): ModelRequest {
      const request = super.requestFor(turn)
      if (turn.failures === 0) return request
      const steers = turn.joined.map(({ input }) => input.text)
      const last = request.messages.findLastIndex(({ role, text }) => role !== 'user' || !steers.includes(text))
      return { ...request, messages: request.messages.slice(0, last + 1) }
    }
  },
}
