import type { Input } from '../../model/vocabulary.ts'
import { Conversation } from '../conversation.ts'
import type { Variant } from '../design.ts'

export const batches: Variant = {
  says: 'Puts steers that follow one another into one user message.',
  Conversation: class extends Conversation {
    override addSteer(input: Input): void {
      const last = this.messages.at(-1)
      if (last?.role !== 'user') super.addSteer(input)
      else this.messages[this.messages.length - 1] = { role: 'user', text: `${last.text}\n${input.text}` }
    }
  },
}
