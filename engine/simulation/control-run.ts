import type { Control, HistoryEvent } from '../../model/history.ts'
import type { Scenario } from '../../model/scenario.ts'
import type { Grant, ModelRequest, Traits } from '../../model/vocabulary.ts'

/**
 * An unsteered run of one session, with a restart. What a runtime adds there by itself is not a steer's doing. Each later
 * one has other ids, and another sender if the runtime is told of that, so that what it makes of those shows as drift.
 */
export function controlScenario(session: string, isNarrow: boolean, number: number, { senders }: Traits): Scenario {
  const sender = senders && number > 0 ? 'bob' : 'alice'
  const send = (nth: number): Scenario['steps'][number] => ({
    do: 'send',
    id: `control-${2 * number + nth}`,
    kind: 'prompt',
    plan: ['tool'],
    session,
    sender,
  })
  return { steps: [send(1), { do: 'restart' }, send(2)], narrow: isNarrow ? [session] : [], calm: false }
}

function withoutConversation({ turn: _, deadline: __, messages, ...request }: ModelRequest): ModelRequest {
  return { ...request, messages: messages.filter(({ role }) => role === 'system' || role === 'developer') }
}

/** After the restart a runtime may add a note, and no more: if it loses its grant there, that excuses nothing. */
export function controlOf(events: readonly HistoryEvent[], { role }: Grant, earlier?: Control): Control {
  const requests = events.filter((event) => event.type === 'request')
  const first = requests.filter(({ host }) => host === 1).map(({ request }) => request)
  const isNoWider = ({ model, tools, system }: ModelRequest): boolean =>
    system.includes(role) &&
    first.some((other) => other.model === model && tools.every((tool) => other.tools.includes(tool)))
  const kept = requests
    .filter(({ host, request }) => host === 1 || isNoWider(request))
    .map(({ request }) => withoutConversation(request))
  const all = [...(earlier?.requests ?? []), ...kept]
  return {
    requests: [...new Map(all.map((request) => [JSON.stringify(request), request])).values()],
    effects:
      earlier?.effects ??
      events.flatMap((event) => (event.type === 'effect' && event.host === 1 ? [event.effect] : [])),
  }
}
