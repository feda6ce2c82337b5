import type { Target } from '../../model/contract.ts'
import { TargetError, UnsoundImages } from '../../model/errors.ts'
import type { History } from '../../model/history.ts'
import type { Result } from '../../model/result.ts'
import type { Scenario } from '../../model/scenario.ts'
import { canTake, unfitSteps } from '../../scenarios/fit.ts'
import { type ClaimOptions, type Claims, resolveClaims } from '../results/claims.ts'
import { costsOf } from '../results/costs.ts'
import { count, countFindings, emptyStats, type Stats } from '../results/stats.ts'
import { timelineOf } from '../results/timeline.ts'
import { observable, ofOneHistory, resultOf } from '../results/verdict.ts'
import { DEFAULT_WORKERS } from '../search/sweep.ts'
import { sweepAgain } from '../search/sweep-again.ts'
import type { Execution } from '../simulation/execution.ts'
import { Executor } from '../simulation/executor.ts'

export interface ReplayOptions extends ClaimOptions {
  /** Accept a sweep that sees none of the target's writes. */
  unseenWrites?: boolean | undefined
  onHistory?: ((history: History) => void) | undefined
}

/** A counterexample names the rule that it broke. */
type Saved = Scenario & { rule?: string | undefined }

const runAsSaved = (executor: Executor, scenario: Scenario): Promise<Execution> =>
  executor.run(scenario).catch((error) => {
    if (!(error instanceof UnsoundImages)) throw error
    return executor.untraced().run(scenario)
  })

/** The rules that must be reached: those of `--rule`, or else the counterexample's own, which is claimed too. */
function claimsFor(target: Target, { rule }: Saved, options: ClaimOptions): Claims & { named: readonly string[] } {
  const claims = resolveClaims(target.claims, options)
  if (options.rules?.length || rule === undefined) return { ...claims, named: options.rules ?? [] }
  const { claimed } = resolveClaims([], { rules: [rule] })
  return { ...claims, claimed: new Set([...claims.claimed, ...claimed]), named: [rule] }
}

async function play(target: Target, scenario: Saved, options: ReplayOptions, stats: Stats): Promise<Result> {
  const claims = claimsFor(target, scenario, options)
  const rules = observable(claims, target)
  const executor = new Executor(target)
  const asSaved = await runAsSaved(executor, scenario)
  const path = target.charts && executor.taken
  let [shown, breaks] = [asSaved, count(stats, rules, asSaved)]
  const notPlayed = unfitSteps(scenario, target.traits)
  const doubts = notPlayed.length > 0 ? ['A step was not run as written, so this is another scenario.'] : []
  if (asSaved.view.restless) doubts.push(`The history was cut short: ${asSaved.view.restless.event.why}.`)
  const isOpen = doubts.length === 0 && !breaks.some(([rule]) => claims.claimed.has(rule))
  const swept = isOpen && (scenario.rule !== undefined || asSaved.waiting.length > 0)
  if (swept) {
    const wanted = rules.filter(({ id }) =>
      claims.named.length > 0 ? claims.named.includes(id) : claims.claimed.has(id),
    )
    const workers = target.process ? DEFAULT_WORKERS : 1
    const found = await sweepAgain(
      { executor, rules: wanted, stats, workers, unseenWrites: options.unseenWrites },
      scenario,
    )
    doubts.push(...found.doubts)
    if (found.breaking) {
      shown = found.breaking
      stats.rules = {}
      breaks = countFindings(stats, rules, shown.view, false)
    }
  }
  options.onHistory?.(shown.history)
  const result = {
    ...resultOf('replay', target, claims, stats),
    ...timelineOf(shown.view, breaks),
    path: shown === asSaved ? path : undefined,
    notLanded: [...asSaved.waiting],
    notPlayed,
    swept: swept || undefined,
    costs: scenario.item && costsOf(shown.history),
  }
  return ofOneHistory(result, claims.named, doubts)
}

/** Runs one scenario. A counterexample that does not break as saved, or a fault that finds no place, leads to a sweep. */
export async function replay(target: Target, scenario: Saved, options: ReplayOptions = {}): Promise<Result> {
  const stats = emptyStats()
  try {
    if (scenario.steps.some((step) => canTake(step, target.traits) && 'id' in step))
      return await play(target, scenario, options, stats)
    stats.problems.push(`target "${target.id}" can take no input of this scenario, so nothing was run.`)
  } catch (error) {
    if (!(error instanceof TargetError)) throw error
    stats.problems.push(error.message)
  }
  return resultOf('replay', target, claimsFor(target, scenario, options), stats)
}
