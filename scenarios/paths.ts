import { adjacencyMapToArray, getAdjacencyMap, getShortestPaths } from '@xstate/graph'
import type { AnyMachineSnapshot } from 'xstate'
import type { Chart, ChartEvent } from '../model/chart.ts'
import { inputChart } from '../model/charts/input.ts'
import { sessionChart } from '../model/charts/session.ts'
import { runChart } from '../model/charts/work-item.ts'
import type { Scenario } from '../model/scenario.ts'
import { type Cues, INPUT_CUES, RUN_CUES, SESSION_CUES } from './cues.ts'
import { Draft } from './draft.ts'

const MAX_STATES = 10_000

interface Hop {
  event: ChartEvent
  source: string
}

const keyOf = (snapshot: AnyMachineSnapshot | undefined): string => JSON.stringify(snapshot?.value)

/** Shortest paths cover states, not transitions. So each edge of the graph gets the shortest path to it, and itself. */
export function chartPaths(chart: Chart): Hop[][] {
  // Unguarded events come first, so that a shortest path takes the ordinary way to a state.
  const edges = chart.edges.toSorted((a, b) => Number(Boolean(a.guard)) - Number(Boolean(b.guard)))
  const all = new Map(
    edges.map(({ event, guard }) => [`${event} ${guard}`, { type: event, facts: guard ? [guard] : [] }]),
  )
  const ordinary = [...all.values()].toSorted(
    (a, b) => Number(b.facts[0] === 'owesReply') - Number(a.facts[0] === 'owesReply'),
  )
  const options = {
    limit: MAX_STATES,
    serializeState: keyOf,
    events: (snapshot: AnyMachineSnapshot) =>
      ordinary.filter((event) => {
        const [taken] = chart.machine.getTransitionData(snapshot, event)
        return taken && taken.guard === event.facts[0]
      }),
  }
  const ways = new Map(
    getShortestPaths(chart.machine, options).map(({ state, steps }) => [
      keyOf(state),
      steps.slice(1).map(({ event }, index): Hop => ({ event, source: keyOf(steps[index]?.state) })),
    ]),
  )
  return adjacencyMapToArray(getAdjacencyMap(chart.machine, options)).map(({ state, event }) => {
    const source = keyOf(state as AnyMachineSnapshot)
    return [...(ways.get(source) ?? []), { event: event as ChartEvent, source }]
  })
}

function scenarioOf(path: Hop[], cues: Cues): Scenario {
  const draft = new Draft()
  for (const { event, source } of path) cues[[event.type, ...event.facts].join(' ')]?.(draft, source)
  return draft.scenario
}

/** One scenario for each edge of the charts' graphs, without repeats. */
export function pathScenarios(): Scenario[] {
  const scenarios = [
    ...chartPaths(sessionChart as Chart).map((path) => scenarioOf(path, SESSION_CUES)),
    ...chartPaths(inputChart as unknown as Chart).map((path) => scenarioOf(path, INPUT_CUES)),
    ...chartPaths(runChart as Chart).map((path) => scenarioOf(path, RUN_CUES)),
  ].filter(({ steps }) => steps.length > 0)
  return [...new Map(scenarios.map((scenario) => [JSON.stringify(scenario), scenario])).values()]
}
