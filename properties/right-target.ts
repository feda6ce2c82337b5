import type { EventOf } from '../model/history.ts'
import { both, broken, defineRule, type Finding, forAll, held, type Rule } from './support/rule.ts'
import type { Found, Seen } from './support/token-scan.ts'
import type { View } from './support/view.ts'

function inItsSession(hasNeighbour: boolean, { at, event }: Seen<{ session: string }>, { sent }: Found): Finding {
  const { id, session } = sent.input
  if (session === event.session) return hasNeighbour ? held : undefined
  return broken(
    { cause: 'other-session', sent },
    `${id} was sent to session ${session}, and reached session ${event.session}`,
    sent.calledAt,
    at,
  )
}

function atItsPlace(history: View, request: Seen<EventOf<'request'>>, { sent, message }: Found): Finding {
  const { id, turn, interrupts } = sent.input
  if (interrupts && message?.callId !== undefined) {
    const { approvals } = history.session(sent.input.session)
    // An approval can have an id of its own.
    const isOfCall = ({ event }: (typeof approvals)[number]): boolean =>
      event.shown.id === message.callId && interrupts.includes(event.id)
    if (interrupts.includes(message.callId) || approvals.some(isOfCall)) return held
    return broken(
      { cause: 'other-question', sent },
      `${id} answered ${message.callId}, which it did not name`,
      sent.calledAt,
      request.at,
    )
  }
  if (turn === undefined || sent.firstSeen?.at !== request.at || sent.equalTexts.length > 1) return undefined
  // Input that joined its turn stays in the conversation, even if that turn ended before its next request.
  const joined = sent.records.find(({ record }) => record.turn !== undefined)?.record.turn
  const reached = joined ?? request.event.request.turn
  // Where a runtime does not name its turns, only a turn that was over, or never began, is known to be missed.
  const named = history.session(sent.input.session).ids.get(turn)?.[0]
  const wasOver = !named?.firstSeen || (named.finishedAt ?? request.at) < sent.calledAt
  if (reached === undefined ? !wasOver : reached === turn) return held
  return broken(
    { cause: 'other-turn', sent },
    `${id} was meant for the turn of ${turn}, and reached another`,
    sent.calledAt,
    request.at,
  )
}

export const rightTarget: Rule = defineRule({
  id: 'right-target',
  says: 'Input reaches only the session, turn or question that it names.',
  reached: 'input reaches the model while there are two sessions, or it names a turn or an interrupt',
  needs: ['client', 'model'],
  uses: ['tool'],
  judge(history) {
    let opened = 0
    for (const session of history.allSessions) if (session.opened) opened++
    return both(
      forAll(history.requests, (request) =>
        forAll(request.found, (found) =>
          both(inItsSession(opened > 1, request, found), atItsPlace(history, request, found)),
        ),
      ),
      forAll(history.effects, (effect) => forAll(effect.found, (found) => inItsSession(opened > 1, effect, found))),
    )
  },
})
