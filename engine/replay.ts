import type { Target } from '../model/contract.ts'
import { TargetError } from '../model/errors.ts'
import type { History } from '../model/history.ts'
import type { Result } from '../model/result.ts'
import type { Scenario } from '../model/scenario.ts'
import type { Rule } from '../properties/support/rule.ts'
import { View } from '../properties/support/view.ts'
import { canTake } from '../scenarios/fit.ts'
import { type ClaimOptions, docketFor } from './claims.ts'
import { costsOf } from './costs.ts'
import { Theatre } from './stage.ts'
import { storyOf } from './story.ts'
import { count, emptyTally, isBreak } from './tally.ts'
import { observable, resultOf } from './verdict.ts'

/** One history in words, and each input's records. */
export function account(history: History, rules: readonly Rule[]): Pick<Result, 'story' | 'log'> {
  const view = new View(history)
  const cited = new Map<number, string[]>()
  for (const rule of rules) {
    const finding = rule.judge(view)
    for (const at of isBreak(finding) ? new Set(finding.events) : []) cited.set(at, [...(cited.get(at) ?? []), rule.id])
  }
  const log = new Map<string, string[]>()
  for (const { input, records } of view.inputs) {
    log.set(input.id, [...(log.get(input.id) ?? []), ...records.map(({ record }) => record.type)])
  }
  return { story: storyOf(history.events, cited), log: Object.fromEntries(log) }
}

export async function replay(target: Target, scenario: Scenario, options: ClaimOptions = {}): Promise<Result> {
  const docket = docketFor(target.claims, options)
  const rules = observable(docket, target)
  const tally = emptyTally()
  if (!scenario.steps.some((step) => canTake(step, target.traits) && 'id' in step)) {
    tally.problems.push(`target "${target.id}" can take no input of this scenario, so nothing was played.`)
    return resultOf('replay', target, docket, tally)
  }
  try {
    const play = await new Theatre(target).play(scenario)
    count(tally, rules, 0, play)
    const notPlayed = scenario.steps.flatMap((step, at) =>
      canTake(step, target.traits) ? [] : [`step ${at + 1} (${step.do === 'send' ? step.kind : step.do})`],
    )
    const notLanded = [...play.waiting]
    return {
      ...resultOf('replay', target, docket, tally),
      ...account(play.history, rules),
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
