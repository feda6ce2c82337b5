import { describe, expect, test } from 'vitest'
import { check } from '../engine/commands/check.ts'
import { replay } from '../engine/commands/replay.ts'
import { loadScenario } from '../engine/formats/scenario-files.ts'
import { scratch, statuses, target } from './helpers.ts'

const rules = [
  'rejected-never-runs',
  'receipt-is-durable',
  'failed-write-is-loud',
  'no-undecided-rejection',
  'crash-keeps-rejection',
]

describe.each([
  ['reference:split', ['broken', 'broken', 'broken', 'broken', 'broken']],
  ['reference:awaited', ['held', 'held', 'held', 'broken', 'broken']],
  ['reference', ['held', 'held', 'held', 'held', 'held']],
])('%s', (id, column) => {
  test('the search gives its column of the table, and each counterexample replays', async () => {
    const result = await check(await target(id), { rules, runs: 30, out: scratch() })
    expect(result.rules.map(({ status }) => status)).toEqual(column)
    expect(result.transitions.missing).toEqual([])
    for (const rule of result.rules.filter(({ status }) => status === 'broken')) {
      const scenario = await loadScenario(rule.counterexample.file)
      expect(rule.counterexample.steps).toBeLessThanOrEqual(4)
      expect(statuses(await replay(await target(id), scenario))[rule.id]).toBe('broken')
      expect((await replay(await target('reference'), scenario)).verdict).toBe('pass')
    }
  })
})
