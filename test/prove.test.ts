import { isDeepStrictEqual } from 'node:util'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { referenceTarget } from '../adapters/reference.ts'
import { statesByXstateGraph, withoutTables } from '../bench/xstate-graph.ts'
import { replay } from '../engine/commands/replay.ts'
import { loadScenario } from '../engine/formats/scenario-files.ts'
import { AdmissionSpace } from '../engine/prove/admission.ts'
import { AdmissionModel } from '../engine/prove/admission-model.ts'
import { STANDING, sortInputs } from '../engine/prove/admission-state.ts'
import { explore } from '../engine/prove/explore.ts'
import { PackedSet } from '../engine/prove/packed-set.ts'
import { Parts } from '../engine/prove/parts.ts'
import { prove } from '../engine/prove/prove.ts'
import { Executor } from '../engine/simulation/executor.ts'
import { BROKEN } from '../impl/broken/index.ts'
import { inputChart } from '../model/charts/input.ts'
import { View } from '../properties/support/view.ts'
import { cli, cliJson, scratch, statuses, target } from './helpers.ts'

const STRATEGIES = ['reference', 'reference:awaited', 'reference:split']
const brokenIn = (result) => result.rules.filter(({ status }) => status === 'broken').map(({ id }) => id)

test('the reference is proved, with every rule reached', async () => {
  const { exitCode, result } = await cliJson(['prove', '--inputs', '3'])
  expect(exitCode).toBe(0)
  expect(new Set(result.rules.map(({ status }) => status))).toEqual(new Set(['held']))
  expect(result.models.map(({ name }) => name)).toEqual(['admission', 'permissions', 'work item'])
  expect(result.states).toBe(result.models.reduce((sum, { states }) => sum + states, 0))
})

test.each([
  ['reference:awaited', ['no-undecided-rejection', 'crash-keeps-rejection']],
  [
    'reference:split',
    [
      'rejected-never-runs',
      'receipt-is-durable',
      'no-undecided-rejection',
      'crash-keeps-rejection',
      'failed-write-is-loud',
      'recovery-converges',
    ],
  ],
  ['broken/forged-receipt', ['update-is-never-lost', 'skip-needs-receipt']],
  ['broken/borrowed-authority', ['steer-needs-provenance']],
  ['broken/receipt-on-handoff', ['update-is-never-lost']],
  ['broken/restart-resets-deadline', ['steer-keeps-deadline']],
])('%s fails, and each trace fails again on the real code', async (id, rules) => {
  const result = await prove(await target(id), { inputs: 2, out: scratch() })
  expect(brokenIn(result)).toEqual(rules)
  for (const { id: rule, counterexample } of result.rules.filter(({ status }) => status === 'broken')) {
    const scenario = await loadScenario(counterexample.file)
    expect(statuses(await replay(await target(id), scenario))[rule]).toBe('broken')
  }
})

test.each([
  'recovery-widens',
  'steer-merges-fields',
  'steer-resets-agent',
  'resume-widens',
  'compaction-widens',
  'sub-agent-widens',
  'denial-forgotten',
  'question-forgotten',
  'steer-approves',
  'approval-covers-all',
  'approval-reused',
])('broken/%s is refuted, with a trace that replays', async (name) => {
  const [runtime, rules] = [await target(`broken/${name}`), [BROKEN[name].breaks]]
  const result = await prove(runtime, { rules, out: scratch() })
  expect(brokenIn(result)).toEqual(rules)
  const scenario = await loadScenario(result.rules[0].counterexample.file)
  expect(await replay(runtime, scenario, { rules })).toMatchObject({ verdict: 'fail', swept: undefined })
})

test('a chart in which input gets stuck is caught', async () => {
  const stuck = referenceTarget('stuck', { inputChart: inputChart.with({ 'fate.joined': { SETTLE: [] } }) })
  expect(brokenIn(await prove(stuck, { inputs: 2, out: scratch() }))).toEqual(['recovery-converges'])
})

test('a state that never comes to rest is caught', async () => {
  const circle = { size: 3, expand: (state, report) => report.moved(0, state === 2 ? 1 : state + 1, true) }
  expect([...(await explore(circle, { maxBytes: 2 ** 33 })).traces.keys()]).toEqual(['recovery-converges'])
})

test('past its memory limit it stops with exit 2, and a target that is more than its charts is refused', async () => {
  const { exitCode, result } = await cliJson(['prove', '--inputs', '6', '--memory', '10'])
  expect(exitCode).toBe(2)
  expect(result.problems).toEqual([expect.stringContaining('memory limit')])
  expect((await cli(['prove', 'broken/dedupe-in-memory'])).exitCode).toBe(3)
})

describe.each(STRATEGIES)('the admission model of %s', (id) => {
  const count = async (charts, isReduced) =>
    (await explore(new AdmissionSpace(charts, 2, [], isReduced), { maxBytes: 2 ** 33 })).states

  test('has as many states as @xstate/graph counts', async () => {
    const { charts } = (await target(id)).provable
    expect(await count(charts, false)).toBe(statesByXstateGraph(withoutTables(charts), 2))
  })

  test('loses no state to symmetry but those that differ in names', async () => {
    const { charts } = (await target(id)).provable
    const model = new AdmissionModel(charts, 2)
    const all = new Map([[model.state.join(), model.state.slice()]])
    for (const state of all.values()) {
      model.state.set(state)
      for (const move of model.moves()) {
        model.state.set(state)
        model.make(move)
        if (!all.has(model.state.join())) all.set(model.state.join(), model.state.slice())
      }
    }
    for (const state of all.values()) sortInputs(state)
    expect(await count(charts, true)).toBe(new Set([...all.values()].map(String)).size)
  })

  test('leaves each input in the standing that the real code does, on any walk', async () => {
    const real = await target(id)
    const { charts } = real.provable
    await fc.assert(
      fc.asyncProperty(fc.array(fc.nat(), { minLength: 15, maxLength: 30 }), async (choices) => {
        const model = new AdmissionModel(charts, 3)
        const moves = choices.map((choice) => {
          const possible = model.moves()
          const move = possible[choice % 3 > 0 ? 0 : (choice >> 2) % possible.length]
          model.make(move)
          return move
        })
        const scenario = new AdmissionSpace(charts, 3, [], false).scenarioFor(moves)
        // The model has no limit on attempts.
        fc.pre(scenario.steps.filter((step) => step.do === 'restart' || step.fail).length < 9)
        const { history } = await new Executor(real).run({
          steps: [...scenario.steps, { do: 'wait', ms: 1, at: 'now' }],
        })
        const end = history.events.findLastIndex(
          ({ type }, at) => type === 'clock' && history.events[at + 1]?.type !== 'open',
        )
        const { inputs } = new View({ ...history, traits: history.traits, events: history.events.slice(0, end) })
        for (const { input, standing } of inputs)
          expect(standing).toBe(model.of(Number(input.id.slice(3)) - 1, STANDING))
      }),
      { seed: 3, numRuns: 500 },
    )
  })
})

test('a packed set numbers rows as a Map does', () => {
  const rows = fc.sample(fc.array(fc.integer({ min: -30, max: 30 }), { minLength: 3, maxLength: 3 }), {
    seed: 1,
    numRuns: 20_000,
    unbiased: true,
  })
  const [set, map] = [new PackedSet(3), new Map()]
  const expected = rows.map((row) => map.get(row.join()) ?? map.set(row.join(), map.size).size - 1)
  expect(rows.map((row) => set.add(Int32Array.from(row)))).toEqual(expected)
})

test('parts get the same number just when their content is the same', () => {
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 2 },
      fc.constantFrom(0, 1, '1', 'a', true),
      fc.array(tie('value'), { maxLength: 2 }),
      fc.record({ a: tie('value'), b: tie('value') }, { requiredKeys: [], noNullPrototype: true }),
    ),
  }))
  fc.assert(
    fc.property(fc.array(value, { minLength: 12, maxLength: 12 }), (values) => {
      const parts = new Parts()
      const all = [...values, ...structuredClone(values)].map((each) => ({ each }))
      let last = 0
      const numbers = all.map((part) => {
        last = parts.numberOf(part, last)
        return last
      })
      expect(numbers.map((number) => parts.get(number))).toEqual(all)
      expect(numbers.map((number) => numbers.indexOf(number))).toEqual(
        all.map((a) => all.findIndex((b) => isDeepStrictEqual(a, b))),
      )
    }),
    { seed: 1, numRuns: 200 },
  )
})
