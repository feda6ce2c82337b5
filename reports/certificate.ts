import type { Result } from '../model/result.ts'
import { extentInWords } from './extent.ts'
import { counted } from './words.ts'

/** What was checked, on what, and what was not: the rows of a result's certificate. */
export function certificateOf(result: Result): [label: string, value: string][] {
  const { target, runtime, node, steerproof, ruleSet, seed, bounds, shard, landed, notChecked, rules } = result
  const limits = bounds && [
    bounds.runs !== undefined && `--runs ${bounds.runs}`,
    bounds.seconds !== undefined && `${bounds.seconds} s`,
    bounds.runs !== 0 &&
      `up to ${bounds.steps} steps and ${bounds.faults} faults in a generated scenario, and up to two more faults added to each`,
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
    ['Why not', rules.flatMap(({ id, hint }) => (hint ? `${id}: ${hint}.` : [])).join(' ')],
    ['Promised in', rules.flatMap(({ id, promisedIn }) => (promisedIn ? `${id}: ${promisedIn}.` : [])).join(' ')],
    ['Evidence', result.evidence],
  ]
  return rows.filter((row): row is [string, string] => Boolean(row[1]))
}
