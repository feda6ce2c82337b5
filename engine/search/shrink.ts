import fc from 'fast-check'
import type { FaultKind } from '../../model/faults.ts'
import type { Scenario } from '../../model/scenario.ts'
import type { Break, Rule } from '../../properties/support/rule.ts'
import { ScenarioArbitrary } from '../../scenarios/arbitrary.ts'
import { stepsIn } from '../../scenarios/simpler.ts'
import { isBreak } from '../results/stats.ts'
import type { Execution } from '../simulation/execution.ts'
import type { Executor } from '../simulation/executor.ts'
import { sweep } from './sweep.ts'

/** One finding is shrunk with this many events of history. Work is counted, so that a result is the same anywhere. */
export const MAX_EVENTS = 2_000_000
const FAULTS: readonly FaultKind[] = ['fail', 'tear']

export interface Witness {
  execution: Execution
  finding: Break
}

export function witnessIn(execution: Execution, rule: Rule): Witness | undefined {
  const finding = rule.judge(execution.view)
  return isBreak(finding) ? { execution, finding } : undefined
}

/**
 * The smallest execution that fast-check finds to break the rule, starting from one that does. Simpler scenarios are
 * first run with their faults as named, which is cheap, and then swept, so that each gets its own best crash point.
 */
export async function shrink(executor: Executor, rule: Rule, start: Witness, isLate: () => boolean): Promise<Witness> {
  let best = start
  let left = MAX_EVENTS
  const isOver = (): boolean => left <= 0 || isLate()
  async function breaks(scenario: Scenario, crashes: 0 | 2): Promise<boolean> {
    let witness: Witness | undefined
    const options = { faults: crashes > 0 ? FAULTS : [], crashes, skipsStartUp: true, isFewestFirst: true, isOver }
    await sweep(await executor.prepare(scenario), options, (execution) => {
      left -= execution.events.length
      witness = witnessIn(execution, rule)
      return witness !== undefined
    })
    if (witness && stepsIn(witness.execution.scenarioAsRun) <= stepsIn(best.execution.scenarioAsRun)) best = witness
    return witness !== undefined
  }
  for (const crashes of [0, 2] as const) {
    const first = best.execution.scenarioAsRun
    const property = fc.asyncProperty(new ScenarioArbitrary(executor.target.traits), async (scenario) => {
      if (scenario === first) return false
      // A candidate on which the target fails is not the finding that is being shrunk.
      return isOver() || !(await breaks(scenario, crashes).catch(() => false))
    })
    await fc.check(property, { examples: [[first]], numRuns: 1, seed: 0 })
  }
  return best
}
