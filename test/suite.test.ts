import { createHash } from 'node:crypto'
import { expect, test } from 'vitest'
import { emptyStats } from '../engine/results/stats.ts'
import { sweepHere } from '../engine/search/search.ts'
import { MAX_EVENTS, shrink } from '../engine/search/shrink.ts'
import { Workload } from '../engine/search/workload.ts'
import { Executor } from '../engine/simulation/executor.ts'
import { SUITE_VERSION } from '../scenarios/suite.ts'
import { send, target } from './helpers.ts'

test('the suite does not change without its version', async () => {
  const { traits } = await target('reference')
  const suites = [
    [{ ...traits, strays: true }, 'sigkill'],
    [{ ...traits, kinds: ['prompt'], oneAtATime: true }, 'sigkill'],
    [traits, 'simulated'],
  ].map(([traits, crashes]) => new Workload({ traits, crashes }, Date.now()).suite)
  const digest = createHash('sha256').update(JSON.stringify(suites)).digest('hex').slice(0, 12)
  expect([SUITE_VERSION, digest]).toEqual([3, 'e1c36ba48864'])
})

test("a real process's suite takes the transitions of the charts", async () => {
  const reference = await target('reference')
  const workload = new Workload({ ...reference, crashes: 'sigkill' }, 1)
  const stats = emptyStats()
  await sweepHere({ executor: new Executor(reference), workload, rules: [], stats }, workload.suite.keys())
  const all = reference.charts.flatMap(({ edges }) => edges.map(({ id }) => id))
  expect(all.filter((id) => !stats.transitions.includes(id))).toEqual([])
})

test('shrinking has a bound, and hears a signal', async () => {
  const executor = new Executor(await target('reference'))
  const steps = [...Array(30).keys()].map((id) => send(`${id}`, 'prompt'))
  const start = { execution: await executor.run({ steps }), finding: { message: '', events: [] } }
  /** A rule that never breaks again has each simpler scenario swept to its end. */
  async function eventsJudged(isLate) {
    let events = 0
    function judge({ history }) {
      events += history.events.length
    }
    await shrink(executor, { judge }, start, { events: MAX_EVENTS, isLate })
    return events / MAX_EVENTS
  }
  expect(await eventsJudged(() => false)).toBeCloseTo(1, 1)
  const signal = AbortSignal.timeout(1)
  expect(await eventsJudged(() => signal.aborted)).toBeLessThan(1)
})
