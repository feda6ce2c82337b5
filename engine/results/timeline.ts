import type { Result } from '../../model/result.ts'
import type { View } from '../../properties/support/view.ts'
import type { Breaks } from './stats.ts'
import { storyOf } from './story.ts'

/** One history in words, and each input's records. */
export function timelineOf(view: View, breaks: Breaks): Pick<Result, 'story' | 'log'> {
  // With no prototype, any id can be a key.
  const log: Record<string, string[]> = Object.create(null)
  for (const { input, records } of view.inputs) {
    const types = records.map(({ record }) => record.type)
    const earlier = log[input.id]
    if (earlier) for (const type of types) earlier.push(type)
    else log[input.id] = types
  }
  return { story: storyOf(view, breaks), log: Object.setPrototypeOf(log, Object.prototype) }
}
