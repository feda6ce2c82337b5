import type { Message } from './vocabulary.ts'

export type Malformation = [cause: string, words: string]

/** The first place where a tool call and its result do not pair up. */
export function unpairedIn(messages: readonly Message[]): Malformation | undefined {
  let awaited: string[] = []
  for (const { role, calls, callId } of messages) {
    if (role === 'tool') {
      const index = awaited.indexOf(callId ?? '')
      if (index < 0)
        return ['result-without-call', `a request holds a result for ${callId}, which no call before it waits for`]
      awaited.splice(index, 1)
    } else if (awaited.length > 0) {
      return [
        'message-before-result',
        `in a request, a message with the role ${role} follows the call ${awaited[0]} before any result does`,
      ]
    } else if (calls?.length) awaited = calls.map(({ id }) => id)
  }
  return awaited.length > 0
    ? ['call-without-result', `a request holds the call ${awaited[0]} with no result`]
    : undefined
}

const isEmptyReply = ({ role, text, calls }: Message): boolean => role === 'assistant' && !text && !calls?.length

/** Why a real provider would refuse these messages, if one would. */
export const refusalOf = (messages: readonly Message[]): string | undefined =>
  unpairedIn(messages)?.[1] ?? (messages.some(isEmptyReply) ? 'an assistant message is empty' : undefined)
