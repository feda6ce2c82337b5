import type { Input } from '../../model/vocabulary.ts'
import type { View } from './view.ts'

/** A test for whether a cancel of an input has taken effect, or may have. */
export function cancelledIn(history: View): (input: Input) => boolean {
  const cancelled = new Set<string>()
  for (const { input, acceptedAt, calls, loggedAt } of history.inputs) {
    if (input.kind !== 'cancel') continue
    // A cancel whose call got no receipt may have taken effect. Only a log can say that it has not.
    const isOpen = calls.some(({ receipt }) => !receipt) && (loggedAt !== undefined || !history.shows('store'))
    if (acceptedAt !== undefined || isOpen) cancelled.add(`${input.session} ${input.target}`)
  }
  return ({ session, id }) => cancelled.size > 0 && cancelled.has(`${session} ${id}`)
}
