import type { Result, RuleResult } from '../model/result.ts'
import type { RuleStanding } from '../model/standing.ts'
import { counted, standingOf } from './words.ts'

export interface Cell {
  rule: RuleResult | undefined
  text: string
  /** `broken`: it broke, and does not fail the run. */
  standing: RuleStanding | 'broken'
}

export interface Row {
  id: string
  says: string
  /** One for each result. */
  cells: Cell[]
}

/** Runtimes differ on purpose, so a rule that broke is a broken promise only if it was claimed. */
function textOf({ baseline, status, claimed }: RuleResult): string {
  if (baseline) return baseline === 'known' ? 'broken, and known' : `${status}, with a stale entry in the baseline`
  if (status === 'broken') return claimed ? 'breaks its promise' : 'broken, not promised'
  return status === 'held' && claimed ? 'held, as promised' : status.replaceAll('-', ' ')
}

function cellOf(result: Result, id: string): Cell {
  const rule = result.rules.find((each) => each.id === id)
  if (!rule) return { rule, text: 'not judged', standing: 'excused' }
  const standing = standingOf(rule, result)
  return {
    rule,
    text: textOf(rule),
    standing: standing === 'excused' && rule.status === 'broken' ? 'broken' : standing,
  }
}

const LEGEND: readonly [text: string, standing: Cell['standing'], meaning: string][] = [
  ['breaks its promise', 'fails', 'The rule broke, and the runtime claims it. This fails the run.'],
  ['broken, not promised', 'broken', 'The rule broke. Nobody claims it, so the run does not fail.'],
  ['broken, and known', 'broken', 'The baseline lists each of its findings.'],
  ['held', 'holds', 'Its situation arose, and it never broke.'],
  ['not reached', 'excused', 'Its situation never arose, so nothing is known.'],
  ['does not apply', 'excused', 'The runtime lacks the feature that the rule is about.'],
  ['unobservable', 'excused', 'The adapter does not expose what the rule needs.'],
]

/** Rules against targets. A `silent` row has no verdict for any target, and no bearing on one. */
export function matrixOf(results: readonly Result[]): { telling: Row[]; silent: Row[]; legend: typeof LEGEND } {
  const rules = new Map(results.flatMap((result) => result.rules.map(({ id, says }) => [id, says] as const)))
  const rows = [...rules].map(([id, says]) => ({ id, says, cells: results.map((result) => cellOf(result, id)) }))
  const isSilent = ({ cells }: Row): boolean => cells.every(({ standing }) => standing === 'excused')
  return {
    telling: rows.filter((row) => !isSilent(row)),
    silent: rows.filter(isSilent),
    legend: LEGEND.filter(([words]) => rows.some(({ cells }) => cells.some(({ text }) => text.startsWith(words)))),
  }
}

export const silentInWords = (rows: readonly Row[]): string =>
  `${counted(rows.length, 'more rule')}, with nothing to report`
