import { faultInWords } from '../model/fault-words.ts'
import type { Result, RuleResult } from '../model/result.ts'
import { isWhole, type RuleStanding, ruleStanding } from '../model/standing.ts'

const escaped = (char: string): string => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`

/** A CI runner obeys a line that starts with `::`, and one that has `##[` or `##vso[` anywhere. The escape is JSON's. */
export const withoutCommands = (text: string): string => text.replace(/:(?<=^\s*:)(?=:)|#(?=#(vso)?\[)/g, escaped)

/** Text from a target or a file must not drive a terminal or a CI runner, reorder a line or spoil an XML file. */
export const plain = (text: string): string =>
  withoutCommands(text.replace(/[\p{Cc}\p{Cs}\p{Bidi_Control}\p{Zl}\p{Zp}\uFFFE\uFFFF]/gu, escaped))

export const plainLines = (text: string): string => text.split(/\r?\n/).map(plain).join('\n')

export const counted = (count: number, one: string, many = `${one}s`): string =>
  `${String(count).replace(/\B(?=(\d{3})+$)/g, ',')} ${count === 1 ? one : many}`

export const standingOf = (rule: RuleResult, result: Result): RuleStanding => ruleStanding(rule, isWhole(result))

export const staleInWords = ({ stale }: RuleResult): string | undefined =>
  stale && `no longer broken: ${stale.join('; ')}`

export function statusInWords({ status, claimed, baseline }: RuleResult): string {
  if (baseline) return baseline === 'known' ? 'broken, and known' : `${status}; write the baseline again`
  const words = status === 'does-not-apply' ? 'does not apply' : status
  return claimed ? words : `${words}, not claimed`
}

export const reasonInWords = (rule: RuleResult): string =>
  [
    statusInWords(rule),
    staleInWords(rule),
    rule.status === 'unobservable' ? `the adapter does not expose ${rule.unseen.join(', ')}` : rule.hint,
  ]
    .filter(Boolean)
    .join(': ')

export const subjectInWords = ({ target, runtime, seed }: Result): string =>
  `${target}${runtime.version ? ` (${runtime.name} ${runtime.version})` : ''}${seed === null ? '' : `, seed ${seed}`}`

/** What was planned and did not happen. */
export const omissionsOf = ({ notPlayed = [], notLanded = [] }: Result): string[] => [
  ...notPlayed.map((step) => `Not run, because this target cannot take it: ${step}`),
  ...notLanded.map((fault) => `Not injected, because this target has no such point: ${faultInWords(fault)}`),
]

export const COST_NAMES = ['full runs', 'skipped runs', 'model turns', 'stale outputs'] as const

/** For each way to handle a burst: its name, and its costs in the order of `COST_NAMES`. */
export const costRows = ({ options = {} }: Result): [name: string, costs: number[]][] =>
  Object.entries(options).map(([name, costs]) => [
    name,
    [costs.fullRuns, costs.skippedRuns, costs.modelTurns, costs.staleOutputs],
  ])
