import { TargetError, UnsoundImages } from '../../model/errors.ts'
import type { Fault } from '../../model/faults.ts'
import { type Break, breaksIn, type Finding, judged, type Rule } from '../../properties/support/rule.ts'
import type { View } from '../../properties/support/view.ts'
import type { Branch } from '../search/branch.ts'
import type { Execution } from '../simulation/execution.ts'
import { UNKNOWN_SESSION } from '../simulation/gates.ts'
import { addSightings, type Sightings, sightingOf } from './sightings.ts'

export interface RuleStats {
  reached: number
  reachedWithCrash: number
  /** By their keys, in words. */
  findings: Record<string, Sightings>
}

/** What a search has seen. It is plain data, and two add up. */
export interface Stats {
  scenarios: number
  crashPoints: number
  /** How many times the target was run. */
  executions: number
  /** The crash points that were judged with the recovery from an earlier point, which left the same behind. */
  shared: number
  /** Histories that end early, because the target did not come to rest. */
  cutShort: number
  /** Those of them with a torn write that it died of, or with awkward text. A runtime need not promise to survive those. */
  cutShortByDamage: number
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
  executions: 0,
  shared: 0,
  cutShort: 0,
  cutShortByDamage: 0,
  landed: {},
  fallbacks: {},
  missed: 0,
  unswept: 0,
  transitions: [],
  problems: [],
  rules: {},
})

export type Breaks = readonly [rule: Rule, finding: Break][]

export const isBreak = (finding: Finding): finding is Break => typeof finding === 'object'

export function ruleStats({ rules }: Stats, id: string): RuleStats {
  rules[id] ??= { reached: 0, reachedWithCrash: 0, findings: {} }
  return rules[id]
}

/** A target's failure is a problem of the run. Any other error is thrown again, and so is one that has a way round. */
export function noteFailure({ problems }: Stats, error: unknown): undefined {
  if (!(error instanceof TargetError) || error instanceof UnsoundImages) throw error
  if (!problems.includes(error.message)) problems.push(error.message)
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

const isDamaged = ({ view, landed, setup }: Execution): boolean =>
  (view.restless?.event.cause === 'died' && landed.some(({ fault }) => fault === 'tear')) ||
  setup.steps.some((step) => step.do === 'send' && step.awkward)

/** Counts the faults that are new in this execution, if they landed, and judges its history. Returns the breaks. */
export function count(
  stats: Stats,
  rules: readonly Rule[],
  execution: Execution,
  branch?: Branch,
  isShared = false,
): Breaks {
  const { landed, waiting } = execution
  if (!isShared) stats.executions++
  if (branch?.added.length) {
    const fault = landed[branch.depth - 1]
    if (fault) countFault(stats, fault)
    else stats.missed++
    if (isShared && fault?.fault === 'crash') stats.shared++
  } else {
    stats.scenarios++
    stats.missed += waiting.length
    for (const fault of landed) countFault(stats, fault)
  }
  const { view } = execution
  if (view.sessions.has(UNKNOWN_SESSION) && !execution.setup.sessions.has(UNKNOWN_SESSION))
    noteFailure(stats, new TargetError('A tool ran, and no rule can tell for which session. Pass "session" to "tool".'))
  if (view.restless && !view.powerLoss) {
    stats.cutShort++
    if (isDamaged(execution)) stats.cutShortByDamage++
  }
  for (const { event } of view.item) {
    if (event.type === 'fallback') stats.fallbacks[event.reason] = (stats.fallbacks[event.reason] ?? 0) + 1
  }
  return countFindings(
    stats,
    rules,
    view,
    landed.some(({ fault }) => fault === 'crash'),
    branch?.options.index,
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
  const breaks: [Rule, Break][] = []
  for (const rule of rules) {
    const finding = judged(rule, view)
    if (!finding) continue
    const seen = ruleStats(stats, rule.id)
    seen.reached++
    if (hasCrash) seen.reachedWithCrash++
    if (!isBreak(finding)) continue
    for (const found of breaksIn(finding)) {
      breaks.push([rule, found])
      addSightings(seen.findings, sightingOf(found, view, index, execution))
    }
  }
  return breaks
}

export function addStats(sum: Stats, part: Stats): Stats {
  for (const key of [
    'scenarios',
    'crashPoints',
    'executions',
    'shared',
    'cutShort',
    'cutShortByDamage',
    'missed',
    'unswept',
  ] as const)
    sum[key] += part[key]
  for (const counts of ['landed', 'fallbacks'] as const) {
    for (const [key, times] of Object.entries(part[counts])) sum[counts][key] = (sum[counts][key] ?? 0) + times
  }
  sum.transitions = [...new Set([...sum.transitions, ...part.transitions])]
  sum.problems = [...new Set([...sum.problems, ...part.problems])]
  for (const [id, { reached, reachedWithCrash, findings }] of Object.entries(part.rules)) {
    const seen = ruleStats(sum, id)
    seen.reached += reached
    seen.reachedWithCrash += reachedWithCrash
    for (const sightings of Object.values(findings)) addSightings(seen.findings, sightings)
  }
  return sum
}
