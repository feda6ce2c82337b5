import fc from 'fast-check'
import { expect, test } from 'vitest'
import { referenceTarget } from '../adapters/reference.ts'
import { check } from '../engine/commands/check.ts'
import { replay } from '../engine/commands/replay.ts'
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
  ).toEqual([...append, ...append, 'model-request', ...append, 'rest'])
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

/** A runtime that runs open calls again after a crash. As over MCP, its calls name no session. */
async function anonymous(change = (call) => call) {
  const runtime = await target('broken/effect-replayed')
  const unnamed = (ask) => (ask.type === 'tool' ? { type: 'tool', effect: { call: change(ask.effect.call) } } : ask)
  function site(from) {
    const own = runtime.site(from)
    const start = own.start.bind(own)
    own.start = (port) =>
      start({
        now: () => port.now(),
        tell: (message) => port.tell(message),
        took() {},
        ask: (ask, then) => port.ask(unnamed(ask), then),
      })
    return own
  }
  return { ...runtime, site }
}
const twoSessions = { steps: [send('a', 'prompt', { plan: ['tool'] }), send('b', 'prompt', { session: 'other' })] }

test('a call that runs after a crash image has the session in which it was made', async () => {
  const executor = new Executor(await anonymous((call) => ({ ...call, id: 'its own' })))
  const effects = (await executionsOf(executor, twoSessions, { faults: [] })).flatMap(({ events }) =>
    events.filter(({ type, host }) => type === 'effect' && host > 1),
  )
  expect(new Set(effects.map(({ session }) => session))).toEqual(new Set(['main']))
})

test('an effect that belongs to no session is no pass', async () => {
  const runtime = await anonymous((call) => ({ ...call, id: 'its own', args: '{}' }))
  const result = await replay(runtime, twoSessions, { rules: ['grant-is-kept'] })
  expect(result).toMatchObject({ verdict: 'incomplete', problems: [expect.stringContaining('which session')] })
})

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
