import type { Fault } from '../../model/faults.ts'
import type { Scenario } from '../../model/scenario.ts'
import type { Break, Finding, Rule } from '../../properties/support/rule.ts'
import type { View } from '../../properties/support/view.ts'
import type { Branch } from '../search/sweep.ts'
import type { Execution } from '../simulation/execution.ts'

export interface RuleStats {
  reached: number
  reachedWithCrash: number
  /** The break in the lowest-numbered scenario, so that the order of the work does not change what is reported. */
  first?: { index: number; scenario: Scenario | undefined; message: string; isUnconfirmed?: boolean }
}

/** What a search has seen. It is plain data, and two add up. */
export interface Stats {
  scenarios: number
  crashPoints: number
  /** Those of them that were judged with the recovery from an earlier point, which left the same behind. */
  shared: number
  landed: Record<string, number>
  fallbacks: Record<string, number>
  missed: number
  unswept: number
  transitions: string[]
  problems: string[]
  rules: Record<string, RuleStats>
}

export const emptyStats = (): Stats => ({
  scenarios: 0,
  crashPoints: 0,
  shared: 0,
  landed: {},
  fallbacks: {},
  missed: 0,
  unswept: 0,
  transitions: [],
  problems: [],
  rules: {},
})

export type Breaks = readonly [rule: string, finding: Break][]

export const isBreak = (finding: Finding): finding is Break => typeof finding === 'object'

function ruleStats({ rules }: Stats, id: string): RuleStats {
  rules[id] ??= { reached: 0, reachedWithCrash: 0 }
  return rules[id]
}

/** A key that is made anew must be hashed anew, which costs as much as a rule does. */
const KEYS = new Map<string, Map<string | undefined, string>>()

function countFault(stats: Stats, { fault, at }: Fault): void {
  const byPoint = KEYS.get(fault) ?? new Map()
  if (!byPoint.has(at)) KEYS.set(fault, byPoint.set(at, `${fault} ${at}`))
  const key = byPoint.get(at)
  stats.landed[key] = (stats.landed[key] ?? 0) + 1
  if (fault === 'crash') stats.crashPoints++
}

/** Counts the faults that are new in this execution, if they landed, and judges its history. Returns the breaks. */
export function count(
  stats: Stats,
  rules: readonly Rule[],
  index: number,
  execution: Execution,
  branch?: Branch,
  isShared = false,
): Breaks {
  const { landed, waiting } = execution
  if (branch?.added.length) {
    const fault = landed[branch.depth - 1]
    if (fault) countFault(stats, fault)
    else stats.missed++
    if (isShared) stats.shared++
  } else {
    stats.scenarios++
    stats.missed += waiting.length
    for (const fault of landed) countFault(stats, fault)
  }
  const { view } = execution
  for (const { event } of view.item) {
    if (event.type === 'fallback') stats.fallbacks[event.reason] = (stats.fallbacks[event.reason] ?? 0) + 1
  }
  return countFindings(
    stats,
    rules,
    view,
    landed.some(({ fault }) => fault === 'crash'),
    index,
    execution,
  )
}

export function countFindings(
  stats: Stats,
  rules: readonly Rule[],
  view: View,
  hasCrash: boolean,
  index = 0,
  execution?: Execution,
): Breaks {
  const breaks: [string, Break][] = []
  for (const rule of rules) {
    const finding = rule.judge(view)
    if (!finding) continue
    const seen = ruleStats(stats, rule.id)
    seen.reached++
    if (hasCrash) seen.reachedWithCrash++
    if (!isBreak(finding)) continue
    breaks.push([rule.id, finding])
    if (index < (seen.first?.index ?? Number.POSITIVE_INFINITY))
      seen.first = { index, scenario: execution?.scenarioAsRun, message: finding.message }
  }
  return breaks
}

export function addStats(sum: Stats, part: Stats): Stats {
  for (const key of ['scenarios', 'crashPoints', 'shared', 'missed', 'unswept'] as const) sum[key] += part[key]
  for (const counts of ['landed', 'fallbacks'] as const) {
    for (const [key, times] of Object.entries(part[counts])) sum[counts][key] = (sum[counts][key] ?? 0) + times
  }
  sum.transitions = [...new Set([...sum.transitions, ...part.transitions])]
  sum.problems = [...new Set([...sum.problems, ...part.problems])]
  for (const [id, { reached, reachedWithCrash, first }] of Object.entries(part.rules)) {
    const seen = ruleStats(sum, id)
    seen.reached += reached
    seen.reachedWithCrash += reachedWithCrash
    if (first && first.index < (seen.first?.index ?? Number.POSITIVE_INFINITY)) seen.first = first
  }
  return sum
}
