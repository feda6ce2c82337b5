import type { EventOf } from '../model/history.ts'
import type { Message } from '../model/vocabulary.ts'
import { mayForgetFrom } from './support/forgetting.ts'
import { NONE } from './support/lists.ts'
import { broken, defineRule, type Finding, forAll, held, type Rule } from './support/rule.ts'
import type { At, SessionSeen, View } from './support/view.ts'

/** Something that the model or a tool has said, as it stands in a request. */
type Part = [cause: string, words: string]

/** What a runtime makes up, such as a result for a call that was cut off, it may also take back. */
function partsOf(messages: readonly Message[], { replies, results, turnOfCall }: SessionSeen): Part[] {
  const said = new Set(replies.flatMap(({ event: { reply } }) => (reply.error ? [] : reply.text || [])))
  const resultOf = new Map(results.map(({ event }) => [event.callId, event.text]))
  return messages.flatMap(({ role, text, calls = [], callId = '' }): Part[] => {
    const result = resultOf.get(callId)
    if (role === 'tool')
      return (result === undefined ? results.length === 0 : text.includes(result))
        ? [['result', `the result of ${callId}`]]
        : []
    if (role !== 'assistant') return []
    const made = calls.filter(({ id }) => turnOfCall.has(id)).map(({ id }): Part => ['reply', `the call ${id}`])
    return said.has(text) ? [['reply', `the reply "${text}"`], ...made] : made
  })
}

const isSameMessage = (a: Message, b: Message | undefined): boolean =>
  a === b ||
  (a.role === b?.role &&
    a.text === b.text &&
    a.callId === b.callId &&
    (a.calls ?? NONE).every(({ id }, at) => id === b.calls?.[at]?.id))

function judgeParts(session: SessionSeen, earlier: At<EventOf<'request'>>, later: At<EventOf<'request'>>): Finding {
  const sent = partsOf(earlier.event.request.messages, session)
  const present = partsOf(later.event.request.messages, session)
  let kept = 0
  for (const [, words] of present) if (words === sent[kept]?.[1]) kept++
  const [cause, words] = sent[kept] ?? []
  if (cause === undefined) return sent.length > 0 ? held : undefined
  return broken(
    { cause },
    `${words} was sent to the model, and a later request lacks it or has it out of order`,
    earlier.at,
    later.at,
  )
}

function judgeSession(history: View, session: SessionSeen): Finding {
  let last: At<EventOf<'request'>> | undefined
  let until: number | undefined
  return forAll(session.requests, (request) => {
    // A host that was replaced may still send what it had.
    if (last && request.event.host < last.event.host) return undefined
    const earlier = last
    last = request
    const before = earlier?.event.request.messages
    if (!earlier || !before?.some(({ role }) => role === 'assistant')) return undefined
    if (before.every((message, at) => isSameMessage(message, request.event.request.messages[at]))) return held
    until ??= mayForgetFrom(history, session)
    return request.at < until ? judgeParts(session, earlier, request) : undefined
  })
}

export const conversationIsKept: Rule = defineRule({
  id: 'conversation-is-kept',
  says: 'Replies and tool results that the model has been sent are in its later requests, in the same order, unless a reset or a declared compaction replaces them.',
  reached: 'a request follows one that held a reply',
  needsCrash: true,
  needs: ['model'],
  compares: 'conversation',
  judge: (history) => forAll(history.allSessions, (session) => judgeSession(history, session)),
})
