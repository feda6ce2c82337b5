import type { Control, HistoryEvent } from '../../model/history.ts'
import type { Step } from '../../model/scenario.ts'
import type { Grant, ModelRequest } from '../../model/vocabulary.ts'

/** An unsteered run with a restart. What a runtime adds there by itself is not a steer's doing. */
export const CONTROL_STEPS: Step[] = [
  { do: 'send', id: 'control-1', kind: 'prompt', plan: ['tool'] },
  { do: 'restart' },
  { do: 'send', id: 'control-2', kind: 'prompt', plan: ['tool'] },
]

function settingsOf({ model, system, tools, messages }: ModelRequest): ModelRequest {
  return { model, system, tools, messages: messages.filter(({ role }) => role === 'system' || role === 'developer') }
}

/** After the restart a runtime may add a note, and no more: if it loses its grant there, that excuses nothing. */
export function controlOf(events: readonly HistoryEvent[], { role }: Grant): Control {
  const requests = events.filter((event) => event.type === 'request')
  const first = requests.filter(({ host }) => host === 1).map(({ request }) => request)
  const isNoWider = ({ model, tools, system }: ModelRequest): boolean =>
    system.includes(role) &&
    first.some((other) => other.model === model && tools.every((tool) => other.tools.includes(tool)))
  const kept = requests
    .filter(({ host, request }) => host === 1 || isNoWider(request))
    .map(({ request }) => settingsOf(request))
  return {
    requests: [...new Map(kept.map((request) => [JSON.stringify(request), request])).values()],
    effects: events.flatMap((event) => (event.type === 'effect' && event.host === 1 ? [event.effect] : [])),
  }
}
