import type { Result } from '../model/result.ts'
import type { Rule } from '../properties/support/rule.ts'
import type { View } from '../properties/support/view.ts'
import { storyOf } from './story.ts'
import { isBreak } from './tally.ts'

/** One history in words, and each input's records. */
export function account(view: View, rules: readonly Rule[]): Pick<Result, 'story' | 'log'> {
  const cited = new Map<number, string[]>()
  for (const rule of rules) {
    const finding = rule.judge(view)
    for (const at of isBreak(finding) ? new Set(finding.events) : []) cited.set(at, [...(cited.get(at) ?? []), rule.id])
  }
  const log = new Map<string, string[]>()
  for (const { input, records } of view.inputs) {
    const types = log.get(input.id) ?? []
    for (const { record } of records) types.push(record.type)
    log.set(input.id, types)
  }
  return { story: storyOf(view.history.events, cited), log: Object.fromEntries(log) }
}
