import type { EventOf } from '../model/history.ts'
import { both, broken, type Finding, forAll, held, type Rule } from './support/rule.ts'
import type { Found, Seen } from './support/sightings.ts'
import type { View } from './support/view.ts'

/** A runtime that does not name its turns is taken to be in that of the last prompt or follow-up. */
const turnOf = ({ event, found }: Seen<EventOf<'request'>>): string | undefined =>
  event.request.turn ??
  found.findLast(({ sent }) => sent.input.kind === 'prompt' || sent.input.kind === 'followUp')?.sent.input.id

function inItsSession(history: View, { at, event }: Seen<{ session: string }>, { sent }: Found): Finding {
  const { id, session } = sent.input
  if (session === event.session) return history.sessions.size > 1 ? held : undefined
  return broken(`${id} was sent to session ${session}, and reached session ${event.session}`, sent.calledAt, at)
}

function atItsPlace(request: Seen<EventOf<'request'>>, { sent, message }: Found): Finding {
  const { id, turn, interrupts } = sent.input
  if (interrupts && message?.callId !== undefined) {
    if (interrupts.includes(message.callId)) return held
    return broken(`${id} answered ${message.callId}, which it did not name`, sent.calledAt, request.at)
  }
  if (turn === undefined || sent.firstSeen?.at !== request.at || sent.namesakes.length > 1) return undefined
  // Input that joined its turn stays in the conversation, even if that turn ended before its next request.
  const joined = sent.records.find(({ record }) => record.turn !== undefined)?.record.turn
  const reached = joined ?? turnOf(request)
  if (reached === turn) return held
  return broken(
    `${id} was meant for the turn of ${turn}, and reached that of ${reached ?? id}`,
    sent.calledAt,
    request.at,
  )
}

export const rightTarget: Rule = {
  id: 'right-target',
  says: 'Input reaches only the session, turn or question that it names.',
  reached: 'input reaches the model while there are two sessions, or it names a turn or an interrupt',
  needs: ['client', 'model'],
  uses: ['tool'],
  judge: (history) =>
    both(
      forAll(history.requests, (request) =>
        forAll(request.found, (found) => both(inItsSession(history, request, found), atItsPlace(request, found))),
      ),
      forAll(history.effects, (effect) => forAll(effect.found, (found) => inItsSession(history, effect, found))),
    ),
}
