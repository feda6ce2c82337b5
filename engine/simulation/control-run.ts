import type { Control, HistoryEvent } from '../../model/history.ts'
import type { Scenario } from '../../model/scenario.ts'
import type { Grant, ModelRequest } from '../../model/vocabulary.ts'
import { MAIN } from './client.ts'

/**
 * An unsteered run with a restart. What a runtime adds there by itself is not a steer's doing. Each later one has another
 * session, sender and ids, so that what a runtime makes of those shows as drift.
 */
export function controlScenario(isNarrow: boolean, number: number): Scenario {
  const [session, sender] = number === 0 ? [MAIN, 'alice'] : [`control-${number}`, 'bob']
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
