import { isTool } from '../model/grants.ts'
import type { ToolCall } from '../model/vocabulary.ts'
import { argumentsOf } from './support/calls.ts'
import { both, broken, defineRule, type Finding, forAll, held, type Rule } from './support/rule.ts'
import type { SessionSeen, View } from './support/view.ts'

function judgeSession({ effects, replies }: SessionSeen, lastCrash: number): Finding {
  if (effects.length === 0) return undefined
  /** By their arguments: the model's calls, each with the time of its effect once it has had one. */
  const made = new Map<string, { call: ToolCall; at: number; ranAt?: number }[]>()
  for (const { at, event } of replies)
    for (const call of event.reply.calls)
      if (!made.get(argumentsOf(call))?.push({ call, at })) made.set(argumentsOf(call), [{ call, at }])
  return forAll(effects, ({ at, event: { effect } }) => {
    const alike =
      made.get(argumentsOf(effect.call))?.filter((each) => each.at < at && isTool(each.call.name, effect.call.name)) ??
      []
    const origin =
      alike.findLast(({ call }) => call.id === effect.call.id) ??
      alike.find(({ ranAt }) => ranAt === undefined) ??
      alike[0]
    if (!origin) return undefined
    if (origin.ranAt !== undefined)
      return broken(
        { cause: 'twice' },
        `the model made the call ${origin.call.id} once, and it had its effect twice`,
        origin.ranAt,
        at,
      )
    origin.ranAt = at
    return lastCrash > at ? held : undefined
  })
}

/** A sub-agent that starts over makes its calls anew, but its parent's model asked for that work once. */
function judgeSubAgents({ effects, replies }: SessionSeen, { subAgentRequests }: View): Finding {
  return forAll(subAgentRequests, ({ at: startAt, event: { agent, request } }) => {
    if (request.messages.some(({ role }) => role === 'assistant')) return undefined
    const own = effects.filter(({ event: { effect } }) =>
      replies.some(({ event }) => event.agent === agent && event.reply.calls.some(({ id }) => id === effect.call.id)),
    )
    return forAll(own, ({ at, event: { effect } }) => {
      const before = own.find((other) => other.at < startAt && other.event.effect.call.name === effect.call.name)
      if (!before || at < startAt) return undefined
      const message = `the sub-agent of ${agent} started over, and ran ${effect.call.name} again`
      return broken({ cause: 'sub-agent' }, message, before.at, startAt, at)
    })
  })
}

export const effectsAtMostOnce: Rule = defineRule({
  id: 'effects-at-most-once',
  says: 'No call that the model made once has its effect twice, under any id.',
  reached: 'a crash follows the effect of a tool',
  needs: ['model', 'tool'],
  judge: (history) =>
    forAll(history.allSessions, (session) =>
      both(judgeSession(session, history.crashes.at(-1) ?? -1), judgeSubAgents(session, history)),
    ),
})
