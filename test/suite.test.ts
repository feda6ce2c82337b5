import { createHash } from 'node:crypto'
import { expect, test } from 'vitest'
import { check } from '../engine/commands/check.ts'
import { emptyStats } from '../engine/results/stats.ts'
import { sweepHere } from '../engine/search/search.ts'
import { Workload } from '../engine/search/workload.ts'
import { Executor } from '../engine/simulation/executor.ts'
import { SUITE_VERSION } from '../scenarios/suite.ts'
import { scratch, target } from './helpers.ts'

test('the suite does not change without its version', async () => {
  const { traits } = await target('reference')
  const suites = [
    [{ ...traits, strays: true }, 'sigkill'],
    [{ ...traits, kinds: ['prompt'], oneAtATime: true }, 'sigkill'],
    [traits, 'simulated'],
  ].map(([traits, crashes]) => new Workload({ traits, crashes }, Date.now()).suite)
  const digest = createHash('sha256').update(JSON.stringify(suites)).digest('hex').slice(0, 12)
  expect([SUITE_VERSION, digest]).toEqual([1, 'a83b35747ebf'])
})

test("a real process's suite takes the transitions of the charts", async () => {
  const reference = await target('reference')
  const workload = new Workload({ ...reference, crashes: 'sigkill' }, 1)
  const stats = emptyStats()
  await sweepHere({ executor: new Executor(reference), workload, rules: [], stats }, workload.suite.keys())
  const all = reference.charts.flatMap(({ edges }) => edges.map(({ id }) => id))
  expect(all.filter((id) => !stats.transitions.includes(id))).toEqual([])
})

test('shrinking has a bound', async () => {
  const result = await check(await target('broken/torn-tail'), { seed: 99837, runs: 100, out: scratch() })
  expect(result.rules.find(({ id }) => id === 'stored-stays-stored').counterexample.steps).toBeLessThanOrEqual(4)
})
