import { RESULT } from '../model/records.ts'
import { broken, defineRule, type Finding, forAll, held, type Rule } from './support/rule.ts'
import type { SessionSeen } from './support/view.ts'

/** The id under which the model last made a call with these arguments. */
const idOfArguments = (replies: SessionSeen['replies'], args: string): string | undefined =>
  replies.flatMap(({ event }) => event.reply.calls).findLast((call) => call.args === args)?.id

function judgeSession(session: SessionSeen, lastCrash: number): Finding {
  const { effects, committed, requests, replies, turnOfCall, approvals } = session
  if (effects.length === 0) return undefined
  const resultAt = new Map<string | undefined, number>()
  for (const { at, event } of committed)
    if (event.type === RESULT && !resultAt.has(event.callId)) resultAt.set(event.callId, at)
  // Until a call that needs approval has run, what the model is sent for it can be a note that it waits.
  const firstRanAt = new Map(effects.toReversed().map(({ at, event }) => [event.effect.call.id, at]))
  const waitsUntil = new Map(approvals.map(({ event: { shown } }) => [shown.id, firstRanAt.get(shown.id)]))
  for (const { at, event } of requests)
    for (const { callId } of event.request.messages) {
      if (callId === undefined || at < (waitsUntil.get(callId) ?? 0)) continue
      if (at < (resultAt.get(callId) ?? Number.POSITIVE_INFINITY)) resultAt.set(callId, at)
    }
  const earlier = new Map<string, { id: string; name: string; at: number }>()
  return forAll(effects, ({ at, event }) => {
    const { id, name, args } = event.effect.call
    const doneAt = resultAt.get(id) ?? at
    if (doneAt < at)
      return broken(
        { cause: 'after-result' },
        `the result of ${id} was committed or sent to the model, and the tool ran again`,
        doneAt,
        at,
      )
    // A model may well ask for the same thing twice. A call that it never made is the runtime's own replay.
    const twin = earlier.get(args)
    earlier.set(args, { id, name, at })
    if (
      twin?.name === name &&
      twin.id !== id &&
      turnOfCall.has(twin.id) &&
      (!turnOfCall.has(id) || idOfArguments(replies, args) === twin.id)
    ) {
      return broken({ cause: 'new-id' }, `${twin.id} ran again under the id ${id}`, twin.at, at)
    }
    return lastCrash > at ? held : undefined
  })
}

export const effectsDoNotRepeat: Rule = defineRule({
  id: 'effects-do-not-repeat',
  says: 'No tool call is dispatched once its result is committed or the model has been sent it, and one that was cut off runs again only under its id.',
  reached: 'a crash follows the effect of a tool',
  needs: [['store', 'model'], 'tool'],
  uses: ['store'],
  judge: ({ allSessions, crashes }) => forAll(allSessions, (session) => judgeSession(session, crashes.at(-1) ?? -1)),
})
