import fc from 'fast-check'
import type { Scenario } from '../../model/scenario.ts'
import type { Break, Rule } from '../../properties/support/rule.ts'
import { ScenarioArbitrary } from '../../scenarios/arbitrary.ts'
import { cutDownTo, stepsIn } from '../../scenarios/simpler.ts'
import { isBreak } from '../results/stats.ts'
import type { Execution } from '../simulation/execution.ts'
import type { Executor } from '../simulation/executor.ts'
import { sweep } from './sweep.ts'

export interface Witness {
  execution: Execution
  finding: Break
}

export function witnessIn(execution: Execution, rule: Rule): Witness | undefined {
  const finding = rule.judge(execution.view)
  return isBreak(finding) ? { execution, finding } : undefined
}

/** The sweep runs inside the property, so each simpler scenario gets its own best crash point. */
async function sweepFor(executor: Executor, scenario: Scenario, rule: Rule): Promise<Witness | undefined> {
  let witness: Witness | undefined
  await sweep(await executor.prepare(scenario), { faults: ['fail', 'tear'], isFewestFirst: true }, (execution) => {
    witness = witnessIn(execution, rule)
    return witness !== undefined
  })
  return witness
}

/** A real process has time for few tries, so the first ones are bold: only the inputs that the finding or a fault names. */
async function guess(
  executor: Executor,
  rule: Rule,
  { execution, finding }: Witness,
  isOver: () => boolean,
): Promise<Witness | undefined> {
  if (executor.target.crashes === 'simulated') return undefined
  const called = finding.events
    .map((at) => execution.events[at])
    .flatMap((event) => (event?.type === 'call' ? [event.input.id] : []))
  const named = [...called, ...finding.message.split(/[ ,]/), ...execution.landed.flatMap(({ input }) => input ?? [])]
  for (const scenario of cutDownTo(execution.scenarioAsRun, named)) {
    const witness =
      !isOver() &&
      (await executor.run(scenario).then(
        (scenarioAsRun) => witnessIn(scenarioAsRun, rule),
        () => undefined,
      ))
    if (witness) return witness
  }
  return undefined
}

/** The smallest play that fast-check finds to break the rule, starting from one that does. */
export async function shrink(executor: Executor, rule: Rule, start: Witness, isOver: () => boolean): Promise<Witness> {
  let best = (await guess(executor, rule, start, isOver)) ?? start
  const first = best.execution.scenarioAsRun
  const holds = async (scenario: Scenario): Promise<boolean> => {
    if (scenario === first) return false
    if (isOver()) return true
    // A real process is too slow to sweep for each candidate. Its faults are named, so they find their place.
    const witness =
      executor.target.crashes === 'simulated'
        ? await sweepFor(executor, scenario, rule)
        : witnessIn(await executor.run(scenario), rule)
    if (witness && stepsIn(witness.execution.scenarioAsRun) <= stepsIn(best.execution.scenarioAsRun)) best = witness
    return witness === undefined
  }
  // A candidate on which the target fails is not the finding that is being shrunk.
  const property = fc.asyncProperty(new ScenarioArbitrary(executor.target.traits), (scenario) =>
    holds(scenario).catch(() => true),
  )
  await fc.check(property, { examples: [[first]], numRuns: 1, seed: 0 })
  return best
}
