import type { Fault } from '../../model/faults.ts'
import type { Scenario } from '../../model/scenario.ts'
import type { Break, Finding, Rule } from '../../properties/support/rule.ts'
import type { View } from '../../properties/support/view.ts'
import type { Branch } from '../search/sweep.ts'
import type { Play } from '../simulation/execution.ts'

export interface RuleTally {
  reached: number
  reachedWithCrash: number
  /** The break in the lowest-numbered scenario, so that the order of the work does not change what is reported. */
  first?: { unit: number; scenario: Scenario | undefined; message: string; isUnconfirmed?: boolean }
}

/** What a search has seen. It is plain data, and two add up. */
export interface Tally {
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
  rules: Record<string, RuleTally>
}

export const emptyTally = (): Tally => ({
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

function ruleTally({ rules }: Tally, id: string): RuleTally {
  rules[id] ??= { reached: 0, reachedWithCrash: 0 }
  return rules[id]
}

/** A key that is made anew must be hashed anew, which costs as much as a rule does. */
const KEYS = new Map<string, Map<string | undefined, string>>()

function countFault(tally: Tally, { fault, at }: Fault): void {
  const byPoint = KEYS.get(fault) ?? new Map()
  if (!byPoint.has(at)) KEYS.set(fault, byPoint.set(at, `${fault} ${at}`))
  const key = byPoint.get(at)
  tally.landed[key] = (tally.landed[key] ?? 0) + 1
  if (fault === 'crash') tally.crashPoints++
}

/** Counts the faults that are new in this play, if they landed, and judges its history. Returns the breaks. */
export function count(
  tally: Tally,
  rules: readonly Rule[],
  unit: number,
  play: Play,
  branch?: Branch,
  isShared = false,
): Breaks {
  const { landed, waiting } = play
  if (branch?.added.length) {
    const fault = landed[branch.depth - 1]
    if (fault) countFault(tally, fault)
    else tally.missed++
    if (isShared) tally.shared++
  } else {
    tally.scenarios++
    tally.missed += waiting.length
    for (const fault of landed) countFault(tally, fault)
  }
  const { view } = play
  for (const { event } of view.item) {
    if (event.type === 'fallback') tally.fallbacks[event.reason] = (tally.fallbacks[event.reason] ?? 0) + 1
  }
  return countFindings(
    tally,
    rules,
    view,
    landed.some(({ fault }) => fault === 'crash'),
    unit,
    play,
  )
}

export function countFindings(
  tally: Tally,
  rules: readonly Rule[],
  view: View,
  hasCrash: boolean,
  unit = 0,
  play?: Play,
): Breaks {
  const breaks: [string, Break][] = []
  for (const rule of rules) {
    const finding = rule.judge(view)
    if (!finding) continue
    const seen = ruleTally(tally, rule.id)
    seen.reached++
    if (hasCrash) seen.reachedWithCrash++
    if (!isBreak(finding)) continue
    breaks.push([rule.id, finding])
    if (unit < (seen.first?.unit ?? Number.POSITIVE_INFINITY))
      seen.first = { unit, scenario: play?.played, message: finding.message }
  }
  return breaks
}

export function addTally(sum: Tally, part: Tally): Tally {
  for (const key of ['scenarios', 'crashPoints', 'shared', 'missed', 'unswept'] as const) sum[key] += part[key]
  for (const counts of ['landed', 'fallbacks'] as const) {
    for (const [key, times] of Object.entries(part[counts])) sum[counts][key] = (sum[counts][key] ?? 0) + times
  }
  sum.transitions = [...new Set([...sum.transitions, ...part.transitions])]
  sum.problems = [...new Set([...sum.problems, ...part.problems])]
  for (const [id, { reached, reachedWithCrash, first }] of Object.entries(part.rules)) {
    const seen = ruleTally(sum, id)
    seen.reached += reached
    seen.reachedWithCrash += reachedWithCrash
    if (first && first.unit < (seen.first?.unit ?? Number.POSITIVE_INFINITY)) seen.first = first
  }
  return sum
}
