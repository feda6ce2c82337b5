import type { Target } from '../../model/contract.ts'
import { TargetError, UnsoundImages } from '../../model/errors.ts'
import type { History } from '../../model/history.ts'
import type { Result } from '../../model/result.ts'
import type { Scenario } from '../../model/scenario.ts'
import { canTake } from '../../scenarios/fit.ts'
import { type ClaimOptions, resolveClaims } from '../results/claims.ts'
import { costsOf } from '../results/costs.ts'
import { count, emptyStats } from '../results/stats.ts'
import { timelineOf } from '../results/timeline.ts'
import { observable, resultOf } from '../results/verdict.ts'
import { Executor } from '../simulation/executor.ts'

export interface ReplayOptions extends ClaimOptions {
  onHistory?: ((history: History) => void) | undefined
}

export async function replay(target: Target, scenario: Scenario, options: ReplayOptions = {}): Promise<Result> {
  const claims = resolveClaims(target.claims, options)
  const rules = observable(claims, target)
  const stats = emptyStats()
  if (!scenario.steps.some((step) => canTake(step, target.traits) && 'id' in step)) {
    stats.problems.push(`target "${target.id}" can take no input of this scenario, so nothing was run.`)
    return resultOf('replay', target, claims, stats)
  }
  try {
    const executor = new Executor(target)
    const execution = await executor.run(scenario).catch((error) => {
      if (!(error instanceof UnsoundImages && target.process)) throw error
      return executor.on(target.process.untraced).run(scenario)
    })
    options.onHistory?.(execution.history)
    const breaks = count(stats, rules, execution)
    const notPlayed = scenario.steps.flatMap((step, at) =>
      canTake(step, target.traits) ? [] : [`step ${at + 1} (${step.do === 'send' ? step.kind : step.do})`],
    )
    const notLanded = [...execution.waiting]
    return {
      ...resultOf('replay', target, claims, stats),
      ...timelineOf(execution.view, breaks),
      path: target.charts && executor.taken,
      notLanded,
      notPlayed,
      costs: scenario.item && costsOf(execution.history),
    }
  } catch (error) {
    if (!(error instanceof TargetError)) throw error
    stats.problems.push(error.message)
    return resultOf('replay', target, claims, stats)
  }
}
