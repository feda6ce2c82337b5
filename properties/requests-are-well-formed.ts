import type { Message } from '../model/vocabulary.ts'
import { broken, type Finding, forAll, held, type Rule } from './support/rule.ts'

function judgeMessages(messages: readonly Message[], at: number): Finding {
  let found: Finding
  let awaited: string[] = []
  for (const { role, calls, callId } of messages) {
    if (role === 'tool') {
      const index = awaited.indexOf(callId ?? '')
      if (index < 0) return broken(`a request holds a result for ${callId}, which no call before it waits for`, at)
      awaited.splice(index, 1)
      found = held
    } else if (awaited.length > 0) {
      return broken(`in a request, a ${role} message follows the call ${awaited[0]} before any result does`, at)
    } else if (calls?.length) awaited = calls.map(({ id }) => id)
  }
  return awaited.length > 0 ? broken(`a request holds the call ${awaited[0]} with no result`, at) : found
}

export const requestsAreWellFormed: Rule = {
  id: 'requests-are-well-formed',
  says: 'In each model request, each tool call is followed by its one result, with only other results in between.',
  reached: 'a request holds a tool call',
  needs: ['model'],
  judge: (history) => forAll(history.requests, ({ at, event }) => judgeMessages(event.request.messages, at)),
}
