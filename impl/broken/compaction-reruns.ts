import { Conversation } from '../conversation.ts'
import type { Variant } from '../design.ts'

export const compactionReruns: Variant = {
  says: 'After an overflow, the first message is put to the model again as new.',
  breaks: 'delivered-once',
  Conversation: class extends Conversation {
    override compact(): void {
      const [first] = this.messages
      const isInTurn = this.messages.at(-1)?.role !== 'assistant'
      super.compact()
      if (first && isInTurn && !this.messages.includes(first)) this.messages.push(first)
    }
  },
}
