import type { EventOf } from '../model/history.ts'
import type { Message } from '../model/vocabulary.ts'
import { mayForgetFrom } from './support/forgetting.ts'
import { broken, type Finding, forAll, held, type Rule } from './support/rule.ts'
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

function judgePair(session: SessionSeen, earlier: At<EventOf<'request'>>, later: At<EventOf<'request'>>): Finding {
  const [before, after] = [earlier.event.request.messages, later.event.request.messages]
  if (!before.some(({ role }) => role === 'assistant')) return undefined
  if (before.every((message, at) => message === after[at])) return held
  const [sent, present] = [partsOf(before, session), partsOf(after, session)]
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
    const finding = last && judgePair(session, last, request)
    last = request
    if (typeof finding !== 'object') return finding
    until ??= mayForgetFrom(history, session)
    return request.at < until ? finding : undefined
  })
}

export const conversationIsKept: Rule = {
  id: 'conversation-is-kept',
  says: 'Replies and tool results that the model has been sent are in its later requests, in the same order, unless a reset or a declared compaction replaces them.',
  reached: 'a request follows one that held a reply',
  needsCrash: true,
  needs: ['model'],
  judge: (history) => forAll([...history.sessions.values()], (session) => judgeSession(history, session)),
}
