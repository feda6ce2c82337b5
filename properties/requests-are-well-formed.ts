import type { ModelRequest } from '../model/vocabulary.ts'
import { both, broken, type Finding, forAll, held, type Rule } from './support/rule.ts'
import type { At } from './support/view.ts'

function judgeRequest({ at, event }: At<{ request: ModelRequest }>): Finding {
  let found: Finding
  let awaited: string[] = []
  for (const { role, calls, callId } of event.request.messages) {
    if (role === 'tool') {
      const index = awaited.indexOf(callId ?? '')
      if (index < 0)
        return broken(
          { cause: 'result-without-call' },
          `a request holds a result for ${callId}, which no call before it waits for`,
          at,
        )
      awaited.splice(index, 1)
      found = held
    } else if (awaited.length > 0) {
      return broken(
        { cause: 'message-before-result' },
        `in a request, a message with the role ${role} follows the call ${awaited[0]} before any result does`,
        at,
      )
    } else if (calls?.length) awaited = calls.map(({ id }) => id)
  }
  return awaited.length > 0
    ? broken({ cause: 'call-without-result' }, `a request holds the call ${awaited[0]} with no result`, at)
    : found
}

export const requestsAreWellFormed: Rule = {
  id: 'requests-are-well-formed',
  says: 'In each model request, each tool call is followed by its one result, with only other results in between.',
  reached: 'a request holds a tool call',
  needs: ['model'],
  judge: ({ requests, sideRequests }) => both(forAll(requests, judgeRequest), forAll(sideRequests, judgeRequest)),
}
