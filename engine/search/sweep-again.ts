import { type FaultKind, isDatabaseFault, isPowerLoss } from '../../model/faults.ts'
import { classOf } from '../../model/findings.ts'
import type { Scenario } from '../../model/scenario.ts'
import type { Rule } from '../../properties/support/rule.ts'
import { count, type Stats } from '../results/stats.ts'
import type { Execution } from '../simulation/execution.ts'
import type { Executor } from '../simulation/executor.ts'
import { type Branch, root } from './branch.ts'
import { sweepAll } from './sweep.ts'
import { writeLevelOf } from './write-level.ts'

interface Options {
  executor: Executor
  rules: readonly Rule[]
  stats: Stats
  workers: number
  unseenWrites: boolean | undefined
}

/**
 * A change to a runtime moves its crash points, and timing does too. So a saved scenario is swept with none of its faults,
 * and with all but each one, up to the first break. `doubts` say why a sweep with no break still shows too little.
 */
export async function sweepAgain(
  { executor: traced, rules, stats, workers, unseenWrites }: Options,
  { faults: saved = [], ...scenario }: Scenario,
): Promise<{ breaking: Execution | undefined; doubts: string[] }> {
  const { writes, problem } = await writeLevelOf(traced)
  const executor = writes === 'traced' ? traced : traced.untraced()
  const kinds = saved.flatMap(({ fault }): FaultKind[] =>
    isPowerLoss(fault) ? ['power-loss'] : fault === 'fail-once' || isDatabaseFault(fault) ? [fault, 'fail'] : [fault],
  )
  const faults = [...new Set(kinds)].filter((fault) => fault !== 'crash')
  const isTwice = saved.filter(({ fault }) => fault === 'crash' || fault === 'tear').length > 1
  const scripts = [[], ...(saved.length > 1 ? saved.map((_, at) => saved.toSpliced(at, 1)) : [])]
  function* roots(): Generator<Promise<Branch>> {
    for (const script of scripts) {
      const crashes = isTwice && script.length === 0 ? 2 : 1
      yield executor.prepare({ ...scenario, faults: script }).then((setup) => root(setup, { faults, crashes }))
    }
  }
  const untried = new Set(saved.map(classOf))
  let breaking: Execution | undefined
  await sweepAll(roots(), { workers, isFewestFirst: true }, (execution, ...place) => {
    for (const fault of execution.landed) untried.delete(classOf(fault))
    if (count(stats, rules, execution, ...place).length > 0) breaking ??= execution
    return breaking !== undefined
  })
  const doubts = [...untried].map(
    (fault) => `No ${fault ?? 'hold'} could be injected anywhere, so the scenario was not tested.`,
  )
  if (problem && !unseenWrites) doubts.push(problem)
  if (stats.cutShort > 0) doubts.push('The target died or hung after a fault. Replay with --rule recovery-converges.')
  return { breaking, doubts }
}
