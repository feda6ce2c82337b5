import type { Target } from '../../model/contract.ts'
import { TargetError } from '../../model/errors.ts'
import type { History } from '../../model/history.ts'
import type { Result } from '../../model/result.ts'
import type { Scenario } from '../../model/scenario.ts'
import { canTake } from '../../scenarios/fit.ts'
import { type ClaimOptions, docketFor } from '../results/claims.ts'
import { costsOf } from '../results/costs.ts'
import { count, emptyTally } from '../results/stats.ts'
import { account } from '../results/timeline.ts'
import { observable, resultOf } from '../results/verdict.ts'
import { Theatre } from '../simulation/executor.ts'

export interface ReplayOptions extends ClaimOptions {
  onHistory?: ((history: History) => void) | undefined
}

export async function replay(target: Target, scenario: Scenario, options: ReplayOptions = {}): Promise<Result> {
  const docket = docketFor(target.claims, options)
  const rules = observable(docket, target)
  const tally = emptyTally()
  if (!scenario.steps.some((step) => canTake(step, target.traits) && 'id' in step)) {
    tally.problems.push(`target "${target.id}" can take no input of this scenario, so nothing was played.`)
    return resultOf('replay', target, docket, tally)
  }
  try {
    const theatre = new Theatre(target)
    const play = await theatre.play(scenario)
    options.onHistory?.(play.history)
    const breaks = count(tally, rules, 0, play)
    const notPlayed = scenario.steps.flatMap((step, at) =>
      canTake(step, target.traits) ? [] : [`step ${at + 1} (${step.do === 'send' ? step.kind : step.do})`],
    )
    const notLanded = [...play.waiting]
    return {
      ...resultOf('replay', target, docket, tally),
      ...account(play.view, breaks),
      path: target.charts && theatre.taken,
      notLanded,
      notPlayed,
      costs: scenario.item && costsOf(play.history),
    }
  } catch (error) {
    if (!(error instanceof TargetError)) throw error
    tally.problems.push(error.message)
    return resultOf('replay', target, docket, tally)
  }
}
