import type { ItemEvent } from '../../model/work-item.ts'

const all = (ids: readonly string[]): string => ids.join(', ') || 'nothing'

export function itemInWords(event: ItemEvent, isCited: boolean): string | undefined {
  switch (event.type) {
    case 'update':
      return `${event.sender} updates the item: ${event.id}`
    case 'run':
      return `${event.run} starts, and stands for ${all(event.standsFor)}`
    case 'work':
      return `the run starts its agent, with a deadline at ${event.deadline / 1000} s`
    case 'poll':
      return `the run polls, and finds ${all(event.found)}`
    case 'policy':
      return `the policy ${event.allowed ? 'allows' : 'refuses'} ${event.sender}`
    case 'steer':
      return `the run hands over ${all(event.updates)} in the name of ${event.sender}`
    case 'acknowledged':
      return `the runtime acknowledges ${all(event.updates)}`
    case 'fallback':
      return `the run leaves ${all(event.updates)} to the queued run (${event.reason})`
    case 'shown':
      return isCited ? `that request holds ${all(event.updates)}` : undefined
    case 'publish':
      return `the run publishes output that reflects ${all(event.reflects)}`
    case 'receipt':
      return `${event.by} writes a receipt for ${all(event.covers)}`
    case 'dispatch':
      return `the run tries to ${event.action} another run`
    case 'finish':
      return `the run is over: ${event.outcome}`
    case 'rest':
      return 'no run is in flight or pending'
    default:
      return undefined
  }
}
