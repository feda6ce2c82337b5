import fc from 'fast-check'
import { expect, test } from 'vitest'
import { referenceTarget } from '../adapters/reference.ts'
import { check } from '../engine/commands/check.ts'
import { sweep } from '../engine/search/sweep.ts'
import { Executor } from '../engine/simulation/executor.ts'
import { scenarios } from '../scenarios/arbitrary.ts'
import { scratch, send, statuses, target } from './helpers.ts'

async function executionsOf(executor, scenario, options) {
  const plays = []
  await sweep(
    await executor.prepare(scenario),
    options,
    ({ scenarioAsRun, events }) => void plays.push({ scenarioAsRun, events }),
  )
  return plays
}

test('a sweep crashes before and after each commit, at the model and the tool, and again during recovery', async () => {
  const plays = await executionsOf(
    new Executor(await target('reference')),
    { steps: [send('p', 'prompt', { plan: ['tool'] })] },
    { faults: [] },
  )
  const points = (depth) =>
    plays
      .filter(({ scenarioAsRun }) => scenarioAsRun.faults?.length === depth)
      .map(({ scenarioAsRun }) => scenarioAsRun.faults.map(({ at }) => at))
  const append = ['before-commit', 'after-commit']
  expect(points(1).flat()).toEqual([
    ...['before-call', ...append, 'model-request', ...append, 'tool-effect'],
    ...[...append, 'model-request', ...append, 'rest'],
  ])
  expect(
    points(2)
      .filter(([first]) => first === 'tool-effect')
      .map(([, second]) => second),
  ).toEqual([...[...append, 'tool-effect', ...append, 'model-request', ...append, 'rest']])
})

test.each(['reference', 'reference:split'])(
  'on %s, copying the world gives the histories of a plain replay',
  async (id) => {
    const executor = new Executor(await target(id))
    await fc.assert(
      fc.asyncProperty(scenarios(executor.target.traits), async (scenario) => {
        const fast = await executionsOf(executor, scenario, { faults: ['fail'] })
        const plain = await executionsOf(executor, scenario, { faults: ['fail'], plain: true })
        expect(fast.map((play) => JSON.stringify(play)).sort()).toEqual(
          plain.map((play) => JSON.stringify(play)).sort(),
        )
        for (const { scenarioAsRun, events } of fast.filter((_, at) => at % 10 === 0)) {
          expect(JSON.stringify((await executor.run(scenarioAsRun)).events)).toBe(JSON.stringify(events))
        }
      }),
      { seed: 2, numRuns: 25, endOnFailure: true },
    )
  },
)

test('the same seed gives the same result twice, and another seed another', async () => {
  const out = scratch()
  const run = async (seed) =>
    check(await target('broken/steer-resets-agent'), {
      seed,
      runs: 80,
      shard: { index: 1, count: 8 },
      workers: 1,
      out,
      rules: ['steer-is-content'],
    })
  const first = await run(7)
  expect(first.verdict).toBe('fail')
  expect(await run(7)).toEqual(first)
  expect((await run(8)).crashPoints).not.toBe(first.crashPoints)
})

const targetWith = (command) => ({ ...referenceTarget('odd'), site: () => ({ start: () => ({ command }) }) })

test('a target that throws is incomplete', async () => {
  const result = await check(
    targetWith(() => JSON.parse('{')),
    { runs: 0, out: scratch() },
  )
  expect(result.verdict).toBe('incomplete')
  expect(result.problems).toEqual([expect.stringContaining('target "odd" threw')])
})

test('a target that never answers is incomplete, and no rule holds for it', async () => {
  const result = await check(
    targetWith(() => {}),
    { runs: 0, out: scratch() },
  )
  expect(result.verdict).toBe('incomplete')
  expect(Object.values(statuses(result))).not.toContain('held')
})
