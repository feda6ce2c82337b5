import fc from 'fast-check'
import { beforeAll, describe, expect, test } from 'vitest'
import { createActor } from 'xstate'
import { referenceTarget } from '../adapters/reference.ts'
import { sweep } from '../engine/search/sweep.ts'
import { Executor } from '../engine/simulation/executor.ts'
import { LogStore } from '../impl/stores/log-store.ts'
import { inputChart } from '../model/charts/input.ts'
import { sessionChart } from '../model/charts/session.ts'
import { pathScenarios } from '../scenarios/paths.ts'
import { send } from './helpers.ts'

const CHARTS = { inputChart, sessionChart }

/** For each transition, some plays of the reference that take it. */
const plays = new Map()

beforeAll(async () => {
  const executor = new Executor(referenceTarget('reference'))
  for (const scenario of pathScenarios()) {
    const candidates = []
    await sweep(await executor.prepare(scenario), { faults: [], isFewestFirst: true }, (world, { added }) => {
      candidates.push(world.scenarioAsRun)
      return added.length > 1
    })
    for (const candidate of candidates) {
      executor.coverage.clear()
      await executor.run(candidate)
      for (const id of new Set([...executor.coverage].flat()))
        if (!plays.get(id)?.push(candidate)) plays.set(id, [candidate])
    }
  }
})

/** The history and the lease that a play leaves. */
async function behaviour(variant, scenario) {
  const media = []
  class Watched extends LogStore {
    constructor(medium) {
      super(medium)
      media.push(medium)
    }
  }
  const executor = new Executor(referenceTarget('reference', { ...variant, Store: Watched }))
  return executor.run(scenario).then(({ events }) => JSON.stringify([events, media.at(-1).lease('main')]), String)
}

/** Some transitions only show in how later calls are answered. */
function withLaterCalls(scenario) {
  const sends = scenario.steps.filter((step) => step.do === 'send')
  const later = sends.flatMap(({ id }) => [{ do: 'resend', id }, send(`stop-${id}`, 'cancel', { target: id })])
  const hasty = scenario.steps.flatMap((step) =>
    step.do === 'send' ? [step, { do: 'resend', id: step.id, at: 'now' }] : [step],
  )
  return [scenario, { ...scenario, steps: [...scenario.steps, ...later] }, { ...scenario, steps: hasty }]
}

describe.each(Object.entries(CHARTS))('%s', (part, chart) => {
  test.each(chart.edges.map((edge) => [edge.id, edge]))(
    'without %s, the runtime behaves differently',
    async (id, edge) => {
      const lacking = chart.without(edge)
      expect(lacking.edges).toHaveLength(chart.edges.length - 1)
      expect(plays.get(id), 'a path through the charts takes it').toBeDefined()
      let differs = false
      for (const scenario of plays.get(id).flatMap(withLaterCalls)) {
        differs ||= (await behaviour({ [part]: lacking }, scenario)) !== (await behaviour({}, scenario))
      }
      expect(differs).toBe(true)
    },
  )

  test('the table moves as a live actor does', () => {
    const guards = [...new Set(chart.edges.flatMap(({ guard }) => guard ?? []))]
    const facts = Object.fromEntries(guards.map((guard) => [guard, (event) => event.facts.includes(guard)]))
    const event = fc.record({
      type: fc.constantFrom(...chart.edges.map((edge) => edge.event)),
      facts: fc.subarray(guards),
    })
    fc.assert(
      fc.property(fc.array(event, { minLength: 60, maxLength: 120 }), (events) => {
        const ran = []
        const names = chart.edges.flatMap(({ actions }) => actions.map((action) => action.split('(')[0]))
        const actions = Object.fromEntries(names.map((name) => [name, () => ran.push(name)]))
        const actor = createActor(chart.machine.provide({ actions })).start()
        let state = chart.initial
        for (const next of events) {
          const move = state.next(next.type, facts, next)
          state = move.to
          actor.send(next)
          expect(state.snapshot.value).toEqual(actor.getSnapshot().value)
          expect(move.actions.map(({ type }) => type)).toEqual(ran.splice(0))
        }
      }),
      { seed: 1, numRuns: 50 },
    )
  })
})
