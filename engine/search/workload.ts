import fc from 'fast-check'
import type { FaultKind } from '../../model/faults.ts'
import type { Scenario } from '../../model/scenario.ts'
import type { Traits } from '../../model/vocabulary.ts'
import { ScenarioArbitrary } from '../../scenarios/arbitrary.ts'
import { fitTo } from '../../scenarios/fit.ts'
import { pathScenarios } from '../../scenarios/paths.ts'

export const DEFAULT_RUNS = 800

export interface Task {
  scenario: Scenario
  /** What its sweep tries at each point, besides a crash. */
  faults: readonly FaultKind[]
}

/** The scenarios of a search, numbered: the paths through the charts, then as many drawn ones as are asked for. */
export class Workload {
  readonly paths: readonly Scenario[]
  readonly #arbitrary: ScenarioArbitrary
  readonly seed: number

  constructor(traits: Traits, seed: number) {
    const fitted = pathScenarios().map((scenario) => fitTo(scenario, traits))
    const distinct = new Map(fitted.map((scenario) => [JSON.stringify(scenario), scenario]))
    this.paths = [...distinct.values()].filter(({ steps }) => steps.some((step) => 'id' in step))
    this.#arbitrary = new ScenarioArbitrary(traits)
    this.seed = seed
  }

  /** Each depends on the seed and its number alone, so workers and shards can share them out in any way. */
  get(index: number): Task {
    const path = this.paths[index]
    if (path) return { scenario: path, faults: ['fail', 'fail-once', 'cut', 'hold', 'tear', 'pause'] }
    const seed = (Math.imul(this.seed, 0x9e3779b1) + Math.imul(index, 0x85ebca6b)) | 0
    const [scenario] = fc.sample(this.#arbitrary, { seed, numRuns: 1 }) as [Scenario]
    return { scenario, faults: ['fail', 'tear'] }
  }
}
