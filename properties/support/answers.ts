import type { Message } from '../../model/vocabulary.ts'
import type { Found, Seen } from './token-scan.ts'

/** A reply with no calls ends a turn. */
export const isFinal = ({ role, calls }: Message): boolean => role === 'assistant' && !calls?.length

/** The messages that follow an input in a request. */
export const messagesAfter = ({ event }: Seen<{ request: { messages: Message[] } }>, { message }: Found): Message[] =>
  message ? event.request.messages.slice(event.request.messages.lastIndexOf(message) + 1) : []
