import type { Control, HistoryEvent } from '../../model/history.ts'
import type { Scenario } from '../../model/scenario.ts'
import type { ModelRequest, Traits } from '../../model/vocabulary.ts'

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

const distinct = (requests: ModelRequest[]): ModelRequest[] => [
  ...new Map(requests.map(withoutConversation).map((request) => [JSON.stringify(request), request])).values(),
]

/** After the restart a runtime may add a note, or lose its grant. That excuses only what follows a restart. */
export function controlOf(events: readonly HistoryEvent[], earlier?: Control): Control {
  const [first, later] = [true, false].map((isFirst) => ({
    requests: events.flatMap((event) =>
      event.type === 'request' && (event.host === 1) === isFirst ? event.request : [],
    ),
    effects: events.flatMap((event) => (event.type === 'effect' && (event.host === 1) === isFirst ? event.effect : [])),
  })) as [Control, Control]
  const requests = distinct([...(earlier?.requests ?? []), ...first.requests])
  const resumed = distinct([...requests, ...(earlier?.resumed?.requests ?? []), ...later.requests]).slice(
    requests.length,
  )
  return {
    requests,
    effects: first.effects,
    ...(resumed.length > 0 && { resumed: { requests: resumed, effects: later.effects } }),
  }
}
