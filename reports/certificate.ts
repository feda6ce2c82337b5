import type { Result, RuleResult } from '../model/result.ts'
import { counted, extentInWords } from './words.ts'

/** What was checked, on what, and what was not: the rows of a result's certificate. */
export function certificateOf(result: Result): [label: string, value: string][] {
  const { target, runtime, node, steerproof, ruleSet, seed, bounds, shard, landed, notChecked, problems } = result
  const limits = bounds && [
    bounds.runs !== undefined && `--runs ${bounds.runs}`,
    bounds.seconds !== undefined && `${bounds.seconds} s`,
    `up to ${bounds.steps} steps and ${bounds.faults} faults in a drawn scenario, and two faults of the sweep's`,
  ]
  const rows: [string, string | undefined][] = [
    ['Target', target],
    ['Runtime', [runtime.name, runtime.version].filter(Boolean).join(' ')],
    ['Configuration', runtime.configuration],
    ['Checked by', `steerproof ${steerproof}, rule set ${ruleSet}, on Node ${node}`],
    ['Seed', seed?.toString()],
    ['Shard', shard && `${shard.index} of ${shard.count}`],
    ['Bounds', limits?.filter(Boolean).join('; ')],
    ['Extent', extentInWords(result).join(' ')],
    [
      'Faults injected',
      Object.entries(landed)
        .map(([fault, times]) => `${fault} (${counted(times, 'time')})`)
        .join(', '),
    ],
    ['Not checked', notChecked.join(' ')],
    ['Problems', problems.join(' ')],
  ]
  return rows.filter((row): row is [string, string] => Boolean(row[1]))
}

/** Runtimes differ on purpose, so a rule that broke is a broken promise only if it was claimed. */
export function cellOf(rule: RuleResult | undefined): string {
  if (!rule) return 'not judged'
  if (rule.baseline)
    return rule.baseline === 'known' ? 'broken, and known' : `${rule.status}, with a stale entry in the baseline`
  if (rule.status === 'broken') return rule.claimed ? 'breaks its promise' : 'does not promise this'
  return rule.status === 'held' && rule.claimed ? 'held, as promised' : rule.status.replaceAll('-', ' ')
}

/** Rules against targets. */
export function matrixOf(
  results: readonly Result[],
): { id: string; says: string; cells: (RuleResult | undefined)[] }[] {
  const rules = new Map(results.flatMap((result) => result.rules.map(({ id, says }) => [id, says] as const)))
  return [...rules].map(([id, says]) => ({
    id,
    says,
    cells: results.map((result) => result.rules.find((rule) => rule.id === id)),
  }))
}
