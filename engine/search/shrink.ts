import fc from 'fast-check'
import type { FaultKind } from '../../model/faults.ts'
import { covers, type FindingKey } from '../../model/findings.ts'
import type { Scenario } from '../../model/scenario.ts'
import { breaksIn, judged, type Rule } from '../../properties/support/rule.ts'
import { hasInput } from '../../scenarios/fit.ts'
import { PARTS_OF, stepsIn } from '../../scenarios/parts.ts'
import { keyOf, type Witness } from '../results/sightings.ts'
import type { Execution } from '../simulation/execution.ts'
import type { Executor } from '../simulation/executor.ts'
import type { SweepOptions } from './branch.ts'
import { sweep } from './sweep.ts'

/** The findings of one rule are shrunk with this many events of history. Work is counted, so that a result is the same anywhere. */
export const MAX_EVENTS = 2_000_000
const FAULTS: readonly FaultKind[] = ['fail', 'tear']

const sweptFor = ({ judgesPowerLoss }: Rule, crashes: 0 | 2): Pick<SweepOptions, 'faults' | 'crashes'> =>
  crashes === 0
    ? { faults: [], crashes }
    : judgesPowerLoss
      ? { faults: ['power-loss'], crashes: 0 }
      : { faults: FAULTS, crashes }

/** A break of the rule in this execution; with `wanted`, one that is that finding or needs fewer faults. */
export function witnessIn(execution: Execution, rule: Rule, wanted?: FindingKey): Witness | undefined {
  const { view } = execution
  const finding = breaksIn(judged(rule, view)).find((found) => !wanted || covers(keyOf(found, view), wanted))
  return finding && { execution, finding }
}

export interface ShrinkBudget {
  events: number
  isLate(): boolean
}

/**
 * The smallest execution that fast-check finds to show the same finding as `start`. Simpler scenarios are
 * first run with their faults as named, which is cheap, and then swept, so that each gets its own best crash point.
 */
export async function shrink(executor: Executor, rule: Rule, start: Witness, budget: ShrinkBudget): Promise<Witness> {
  let best = start
  const wanted = keyOf(start.finding, start.execution.view)
  let left = budget.events
  const isOver = (): boolean => left <= 0 || budget.isLate()
  async function breaks(scenario: Scenario, crashes: 0 | 2): Promise<boolean> {
    let witness: Witness | undefined
    const options = { ...sweptFor(rule, crashes), skipsStartUp: true, isFewestFirst: true, isOver }
    await sweep(await executor.prepare(scenario), options, (execution) => {
      left -= execution.events.length
      witness = witnessIn(execution, rule, wanted)
      return witness !== undefined
    })
    if (witness && stepsIn(witness.execution.scenarioAsRun) <= stepsIn(best.execution.scenarioAsRun)) best = witness
    return witness !== undefined
  }
  const tried = new Map<string, boolean>()
  async function breaksOnce(scenario: Scenario, crashes: 0 | 2): Promise<boolean> {
    const key = JSON.stringify([scenario, crashes])
    if (!tried.has(key)) tried.set(key, await breaks(scenario, crashes).catch(() => false))
    return tried.get(key) === true
  }
  for (const crashes of [0, 2] as const) {
    // A simpler field can leave a step with no purpose, so the steps get another turn.
    for (const partsOf of [...PARTS_OF, ...PARTS_OF.slice(0, 1)]) {
      const first = best.execution.scenarioAsRun
      const property = fc.asyncProperty(partsOf(first), async (scenario) => {
        if (scenario === first) return false
        // A candidate on which the target fails is not the finding that is being shrunk, and one with no input does not replay.
        return isOver() || !hasInput(scenario) || !(await breaksOnce(scenario, crashes))
      })
      await fc.check(property, { examples: [[first]], numRuns: 1, seed: 0 })
    }
  }
  return best
}
