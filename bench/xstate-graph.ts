import { getAdjacencyMap } from '@xstate/graph'
import { fromTransition, transition } from 'xstate'
import { type AdmissionCharts, AdmissionModel } from '../engine/prove/admission-model.ts'
import type { Chart } from '../model/chart.ts'

/** Counts the states of the admission model with @xstate/graph's own search, and no reduction. */
export function statesByXstateGraph(charts: AdmissionCharts, inputs: number): number {
  const model = new AdmissionModel(charts, inputs)
  const logic = fromTransition(
    (words: number[], { move }: { type: 'move'; move: number }) => {
      model.state.set(words)
      model.make(move)
      return [...model.state]
    },
    [...model.state],
  )
  const graph = getAdjacencyMap(logic, {
    limit: 100_000_000,
    serializeState: ({ context }) => context.join(),
    serializeEvent: ({ move }) => String(move),
    events({ context }) {
      model.state.set(context)
      return model.moves().map((move) => ({ type: 'move' as const, move }))
    },
  })
  return Object.keys(graph).length
}

/** The charts as @xstate/graph runs a machine: xstate computes each transition anew. */
export function withoutTables(charts: AdmissionCharts): AdmissionCharts {
  const direct = <C extends Chart>(chart: C): C =>
    Object.assign(Object.create(chart), {
      stateAt(index: number) {
        const state = chart.stateAt(index)
        return {
          is: (name: string) => state.is(name),
          next(type: string, facts: Record<string, (subject: unknown) => boolean>, subject: unknown) {
            const holding = Object.keys(facts).filter((guard) => facts[guard]?.(subject))
            const [snapshot, actions] = transition(chart.machine, state.snapshot, { type, facts: holding })
            return { to: chart.stateOf(snapshot), actions }
          },
        }
      },
    })
  return {
    inputChart: direct(charts.inputChart as unknown as Chart),
    sessionChart: direct(charts.sessionChart as Chart),
  } as unknown as AdmissionCharts
}
