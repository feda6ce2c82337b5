import type { Variant } from '../design.ts'
import { reference } from '../design.ts'

export const forgetsReplies: Variant = {
  says: 'Recovery loads only the user messages of the conversation.',
  breaks: 'conversation-is-kept',
  recover(session) {
    const { conversation, turn } = session.ledger
    if (!turn && conversation.open.length === 0)
      conversation.messages = conversation.messages.filter(({ role }) => role === 'user')
    reference.recover(session)
  },
}
