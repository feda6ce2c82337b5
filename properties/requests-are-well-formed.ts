import { unpairedIn } from '../model/malformed.ts'
import type { ModelRequest } from '../model/vocabulary.ts'
import { both, broken, defineRule, type Finding, forAll, held, type Rule } from './support/rule.ts'
import type { At } from './support/view.ts'

function judgeRequest({ at, event }: At<{ request: ModelRequest }>): Finding {
  const { messages } = event.request
  const unpaired = unpairedIn(messages)
  if (unpaired) return broken({ cause: unpaired[0] }, unpaired[1], at)
  return messages.some(({ role }) => role === 'tool') ? held : undefined
}

export const requestsAreWellFormed: Rule = defineRule({
  id: 'requests-are-well-formed',
  says: 'In each model request, each tool call is followed by its one result, with only other results in between.',
  reached: 'a request holds a tool call',
  needs: ['model'],
  compares: 'conversation',
  judge: ({ requests, subAgentRequests, sideRequests }) =>
    both(
      forAll(requests, judgeRequest),
      both(forAll(subAgentRequests, judgeRequest), forAll(sideRequests, judgeRequest)),
    ),
})
