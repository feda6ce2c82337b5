import fc from 'fast-check'
import { expect, test } from 'vitest'
import { replay, scenarios, sweep } from '../index.ts'
import { Scenario } from '../model/scenario.ts'
import { MAX_FAULTS, MAX_STEPS } from '../scenarios/arbitrary.ts'
import { unfitSteps } from '../scenarios/fit.ts'
import { target } from './helpers.ts'

const keeps = (runtime, options) =>
  fc.asyncProperty(scenarios(runtime.traits), async (scenario) => {
    const { breaks } = await sweep(runtime, scenario, options)
    return breaks.length === 0
  })

test.each(['reference', 'reference:no-steer'])('each scenario for %s is valid, bounded and fits it', async (id) => {
  const { traits } = await target(id)
  fc.assert(
    fc.property(scenarios(traits), (scenario) => {
      expect(Scenario.parse(JSON.parse(JSON.stringify(scenario)))).toEqual(scenario)
      expect(unfitSteps(scenario, traits)).toEqual([])
      expect(scenario.steps.length).toBeLessThanOrEqual(MAX_STEPS)
      expect(scenario.faults?.length ?? 0).toBeLessThanOrEqual(MAX_FAULTS)
    }),
    { seed: 1, numRuns: 300 },
  )
})

test("a user's property holds on the reference", async () => {
  const reference = await target('reference')
  await fc.assert(keeps(reference), { seed: 1, numRuns: 10 })
  const { crashPoints, reached } = await sweep(reference, { steps: [{ do: 'send', id: 'a', kind: 'prompt' }] })
  expect(crashPoints).toBeGreaterThan(5)
  expect(reached).toContain('accepted-is-not-lost')
})

test('fast-check finds the rejection bug and shrinks it, and the break replays', async () => {
  const split = await target('reference:split')
  const options = { rules: ['rejected-never-runs'] }
  const { counterexample } = await fc.check(keeps(split, options), { seed: 1 })
  expect(counterexample[0].steps.length).toBeLessThanOrEqual(3)
  const [found] = (await sweep(split, counterexample[0], options)).breaks
  expect((await replay(split, found.scenario, options)).verdict).toBe('fail')
})
