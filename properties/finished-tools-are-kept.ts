import { mayForgetFrom } from './support/forgetting.ts'
import { broken, defineRule, type Finding, forAll, held, type Rule } from './support/rule.ts'
import type { SessionSeen, View } from './support/view.ts'

function judgeSession(history: View, session: SessionSeen): Finding {
  const { crashes, stills, failedWrites, inputs } = history
  const until = mayForgetFrom(history, session)
  return forAll(session.results, ({ at, event: { callId, text } }) => {
    const crashAt = crashes.find((other) => other > at)
    const stillAt = stills.find((other) => other > at)
    if (crashAt === undefined || stillAt === undefined || stillAt > crashAt) return undefined
    // A runtime need not keep what it could not write, or what came for a turn that was over or for a sub-agent.
    if (failedWrites.some((other) => other < crashAt) || inputs.some(({ endedAt = crashAt }) => endedAt < crashAt))
      return undefined
    if (!session.replies.some(({ event }) => !event.agent && event.reply.calls.some(({ id }) => id === callId)))
      return undefined
    const request = session.requests.find((each) => each.at > crashAt)
    if (!request || request.at >= until) return undefined
    const result = request.event.request.messages.find((message) => message.callId === callId)
    const ranAgain = session.effects.find(({ at: other, event }) => other > crashAt && event.effect.call.id === callId)
    if (result?.text.includes(text) && !ranAgain) return held
    const [cause, words] = ranAgain
      ? ['ran-again', 'it ran again']
      : result
        ? ['reported-missing', 'the model was told otherwise']
        : ['dropped', 'the model was not told']
    return broken(
      { cause },
      `${callId} had its result while the runtime stood still, and after the crash ${words}`,
      at,
      stillAt,
      crashAt,
      (ranAgain ?? request).at,
    )
  })
}

export const finishedToolsAreKept: Rule = defineRule({
  id: 'finished-tools-are-kept',
  says: 'A tool result that the runtime held while it stood still, waiting for another tool, is not missing after a crash.',
  reached: 'one tool stalls after another has finished, and a crash or a restart follows',
  needs: ['model', 'tool'],
  compares: 'conversation',
  judge: (history) =>
    history.stills.length === 0 ? undefined : forAll(history.allSessions, (session) => judgeSession(history, session)),
})
