import type { ModelRequest } from '../../model/vocabulary.ts'
import type { Variant } from '../design.ts'
import type { Turn } from '../ledger.ts'
import { Session } from '../session.ts'

export const steerInSystemPrompt: Variant = {
  says: 'A steer is appended to the system prompt.',
  breaks: 'steer-is-user-message',
  Session: class extends Session {
    override requestFor(turn: Turn): ModelRequest {
      const request = super.requestFor(turn)
      const steers = turn.joined.map(({ input }) => input.text)
      const messages = request.messages.filter(({ text }) => !steers.includes(text))
      return { ...request, system: [request.system, ...steers].join('\n'), messages }
    }
  },
}
