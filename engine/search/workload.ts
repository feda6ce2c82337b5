import fc from 'fast-check'
import * as z from 'zod'
import type { Target } from '../../model/contract.ts'
import type { FaultKind } from '../../model/faults.ts'
import { Scenario } from '../../model/scenario.ts'
import { scenarios } from '../../scenarios/arbitrary.ts'
import { distinct, fitTo, hasInput } from '../../scenarios/fit.ts'
import { pathScenarios } from '../../scenarios/paths.ts'
import { suiteFor } from '../../scenarios/suite.ts'
import type { SweepOptions } from './branch.ts'

export const DEFAULT_RUNS = 800

export interface Task extends SweepOptions {
  scenario: Scenario
}

const ALL_FAULTS: readonly FaultKind[] = ['fail', 'fail-once', 'cut', 'hold', 'tear', 'pause', 'rate-limit', 'overflow']
const DRAWN_FAULTS: readonly FaultKind[] = ['fail', 'tear']

/** A simulated execution costs so little that its suite has every path through the charts, with every fault. */
function suiteOf({ traits, crashes }: Pick<Target, 'traits' | 'crashes'>): Task[] {
  const suite = suiteFor(traits)
  if (crashes === 'sigkill') return suite.map((task, at) => ({ ...task, skipsStartUp: at > 0 }))
  const scenarios = [...suite.map(({ scenario }) => scenario), ...pathScenarios().map((path) => fitTo(path, traits))]
  // A megabyte of text is not cheap anywhere.
  const isHuge = ({ steps }: Scenario): boolean => steps.some((step) => step.do === 'send' && step.awkward === 'huge')
  return distinct(
    scenarios
      .filter(hasInput)
      .map((scenario) => (isHuge(scenario) ? { scenario, faults: [], crashes: 0 } : { scenario, faults: ALL_FAULTS })),
  )
}

export function drawnTask(scenario: Scenario, { crashes }: Pick<Target, 'crashes'>): Task {
  if (crashes === 'simulated') return { scenario, faults: DRAWN_FAULTS }
  // As in the suite: each of its images would cost a dozen starts, for crashes that it brings about by itself.
  if (scenario.steps.some((step) => 'plan' in step && step.plan?.includes('poison')))
    return { scenario, faults: [], crashes: 0 }
  return { scenario, faults: [...DRAWN_FAULTS, 'power-loss'], crashes: 1, skipsStartUp: true, keepsPace: true }
}

/** A user has few scenarios, so each gets every fault that its target can meet. */
const ownTask = (scenario: Scenario, { crashes }: Pick<Target, 'crashes'>): Task => ({
  // A file also says where it was found, which must not go into a new counterexample.
  scenario: z.object(Scenario.shape).parse(scenario),
  faults: crashes === 'simulated' ? ALL_FAULTS : ['fail', 'tear', 'cut', 'power-loss'],
})

/** The scenarios of a search, numbered: the suite or the user's own, then as many drawn ones as are asked for. */
export class Workload {
  readonly suite: readonly Task[]
  readonly seed: number
  readonly isOwn: boolean
  readonly #arbitrary: fc.Arbitrary<Scenario>
  readonly #target: Pick<Target, 'crashes'>

  constructor(target: Pick<Target, 'traits' | 'crashes'>, seed: number, own?: readonly Scenario[]) {
    this.suite = own?.map((scenario) => ownTask(scenario, target)) ?? suiteOf(target)
    this.isOwn = own !== undefined
    this.seed = seed
    this.#arbitrary = scenarios(target.traits)
    this.#target = target
  }

  /** Each depends on the seed and its number alone, so workers and shards can share them out in any way. */
  get(index: number): Task {
    const fixed = this.suite[index]
    if (fixed) return fixed
    const seed = (Math.imul(this.seed, 0x9e3779b1) + Math.imul(index, 0x85ebca6b)) | 0
    const [scenario] = fc.sample(this.#arbitrary, { seed, numRuns: 1 }) as [Scenario]
    return drawnTask(scenario, this.#target)
  }
}
