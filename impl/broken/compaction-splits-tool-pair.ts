import { Conversation, SUMMARY } from '../conversation.ts'
import type { Variant } from '../design.ts'

const KEEP_AT_LEAST = 3

export const compactionSplitsToolPair: Variant = {
  says: 'A compaction fills up a short tail by count, so it can keep the result of a call that it drops.',
  breaks: 'requests-are-well-formed',
  Conversation: class extends Conversation {
    override compact(): void {
      const tail = this.messages.filter((message) => message !== SUMMARY).slice(-KEEP_AT_LEAST)
      super.compact()
      if (this.messages.length <= tail.length) this.messages = [SUMMARY, ...tail]
    }
  },
}
