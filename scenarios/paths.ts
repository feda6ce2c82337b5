import { adjacencyMapToArray, getAdjacencyMap, getShortestPaths } from '@xstate/graph'
import type { AnyMachineSnapshot } from 'xstate'
import type { Chart, ChartEvent } from '../model/chart.ts'
import { inputChart } from '../model/charts/input.ts'
import { sessionChart } from '../model/charts/session.ts'
import { runChart } from '../model/charts/work-item.ts'
import type { Scenario, Step } from '../model/scenario.ts'
import { Draft } from './draft.ts'
import { type EventRecipes, INPUT_RECIPES, RUN_RECIPES, SESSION_RECIPES } from './event-recipes.ts'
import { hasInput } from './fit.ts'

const MAX_STATES = 10_000

interface Hop {
  event: ChartEvent
  source: string
  transition?: string | undefined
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
    return [
      ...(ways.get(source) ?? []),
      {
        event: event as ChartEvent,
        source,
        transition: chart.stateOf(state as AnyMachineSnapshot).derive(event as ChartEvent).transitions[0],
      },
    ]
  })
}

function scenarioOf(path: Hop[], recipes: EventRecipes): Scenario {
  const draft = new Draft()
  for (const { event, source } of path) recipes[[event.type, ...event.facts].join(' ')]?.(draft, source)
  return draft.scenario
}

/**
 * A shortest path has nothing in the way, so nothing there can be dropped, passed or mixed up. This is the same path
 * with a tool call and other input waiting in its turn, with the oldest operation the slowest, and with each
 * of its own inputs sent again at the end.
 */
function crowded(scenario: Scenario): Scenario[] {
  const [first, ...rest] = scenario.steps
  if (scenario.item) return [{ ...scenario, steps: [...scenario.steps, { do: 'forge', by: 'agent', at: 'model' }] }]
  if (first?.do !== 'send' || first.plan?.includes('poison')) return []
  const waiting = (['followUp', 'steer', 'steer'] as const).map(
    (kind, at): Step => ({ do: 'send', id: `more-${at + 1}`, kind, at: 'model' }),
  )
  const again = scenario.steps.flatMap((step): Step[] =>
    step.do === 'send' && step !== first ? [{ do: 'resend', id: step.id }] : [],
  )
  return [{ ...scenario, steps: [{ plan: ['tool'], ...first }, ...waiting, ...rest, ...again], order: 'newest-first' }]
}

interface ChartScenarios {
  byEdge: Scenario[]
  byTransition: Scenario[]
}

let derived: ChartScenarios[] | undefined

function fromCharts(): ChartScenarios[] {
  const charts = [
    [sessionChart, SESSION_RECIPES],
    [inputChart, INPUT_RECIPES],
    [runChart, RUN_RECIPES],
  ] as unknown as [Chart, EventRecipes][]
  derived ??= charts.map(([chart, recipes]) => {
    const paths = chartPaths(chart)
    const shortest = new Map(paths.toReversed().map((path) => [path.at(-1)?.transition, path]))
    const scenariosOf = (some: Hop[][]): Scenario[] => some.map((path) => scenarioOf(path, recipes)).filter(hasInput)
    return { byEdge: scenariosOf(paths), byTransition: scenariosOf([...shortest.values()]) }
  })
  return derived
}

/** The shortest scenario for each transition of the charts. */
export const transitionScenarios = (): Scenario[] => fromCharts().flatMap(({ byTransition }) => byTransition)

/** One scenario for each edge of the charts' graphs, and a crowded one for each transition. Some are alike. */
export const pathScenarios = (): Scenario[] =>
  fromCharts().flatMap(({ byEdge, byTransition }) => [...byEdge, ...byTransition.flatMap(crowded)])
