import type { Inspect, Target } from '../../model/contract.ts'
import { messageOf, TargetError, UnsoundImages, UsageError } from '../../model/errors.ts'
import { isPowerLoss } from '../../model/faults.ts'
import type { History } from '../../model/history.ts'
import type { Result } from '../../model/result.ts'
import type { Scenario } from '../../model/scenario.ts'
import { RULES } from '../../properties/index.ts'
import { canTake, unfitSteps } from '../../scenarios/fit.ts'
import { chartPathsOf } from '../results/chart-paths.ts'
import { type ClaimOptions, type Claims, resolveClaims } from '../results/claims.ts'
import { costsOf } from '../results/costs.ts'
import { saveEvidence, tryEvidenceFolder } from '../results/evidence.ts'
import { count, countFindings, emptyStats, type Stats } from '../results/stats.ts'
import { timelineOf } from '../results/timeline.ts'
import { observable, ofSomeHistories, resultOf } from '../results/verdict.ts'
import { witnessIn } from '../search/shrink.ts'
import { DEFAULT_WORKERS } from '../search/sweep.ts'
import { sweepAgain } from '../search/sweep-again.ts'
import type { Execution } from '../simulation/execution.ts'
import { Executor } from '../simulation/executor.ts'

export interface ReplayOptions extends ClaimOptions {
  /** Accept a sweep that sees none of the target's writes. */
  unseenWrites?: boolean | undefined
  /** A folder for the evidence. */
  evidence?: string | undefined
  /** The process that recovers from the last crash waits for a debugger. */
  inspect?: Omit<Inspect, 'process'> | undefined
  onHistory?: ((history: History) => void) | undefined
}

/** A counterexample names the rule that it broke. */
type Saved = Scenario & { rule?: string | undefined }

const lastProcessOf = ({ steps, faults = [] }: Scenario): number =>
  1 +
  steps.filter((step) => step.do === 'restart' || step.do === 'second-host').length +
  faults.filter(({ fault }) => fault === 'crash' || fault === 'tear' || fault === 'pause' || isPowerLoss(fault)).length

function runOnce(executor: Executor, scenario: Scenario, { evidence, inspect }: ReplayOptions): Promise<Execution> {
  const run = (on: Executor): Promise<Execution> =>
    evidence || inspect
      ? on.runForEvidence(scenario, inspect && { ...inspect, process: lastProcessOf(scenario) })
      : on.run(scenario)
  return run(executor).catch((error) => {
    if (!(error instanceof UnsoundImages)) throw error
    return run(executor.untraced())
  })
}

/** Unless the user names rules, a counterexample's own is claimed, and must be reached. */
function claimsFor(target: Target, { rule }: Saved, options: ClaimOptions): Claims {
  const claims = resolveClaims(target.claims, options)
  if (claims.named.length > 0 || rule === undefined) return claims
  if (!RULES.some(({ id }) => id === rule))
    throw new UsageError(
      `this counterexample is for "${rule}", which is no rule of steerproof's. Give its file with --rule.`,
    )
  return { ...claims, claimed: new Set([...claims.claimed, rule]), named: [rule] }
}

/** Sweeps the scenario. A break that it finds is run once more for its evidence, if that is wanted. */
async function breakInSweep(
  search: Parameters<typeof sweepAgain>[0],
  scenario: Scenario,
  { evidence }: ReplayOptions,
): ReturnType<typeof sweepAgain> {
  const found = await sweepAgain(search, scenario)
  const again =
    found.breaking && evidence && (await runOnce(search.executor, found.breaking.scenarioAsRun, { evidence }))
  return again && search.rules.some((rule) => witnessIn(again, rule)) ? { ...found, breaking: again } : found
}

async function play(
  target: Target,
  scenario: Saved,
  claims: Claims,
  options: ReplayOptions,
  stats: Stats,
): Promise<Result> {
  const { evidence, unseenWrites } = options
  const rules = observable(claims, target)
  const executor = new Executor(target)
  const asSaved = await runOnce(executor, scenario, options)
  let [shown, breaks] = [asSaved, count(stats, rules, asSaved)]
  const notPlayed = unfitSteps(scenario, target.traits)
  const doubts = notPlayed.length > 0 ? ['A step was not run as written, so this is another scenario.'] : []
  if (asSaved.view.restless) doubts.push(`The history was cut short: ${asSaved.view.restless.event.why}.`)
  const isOpen = doubts.length === 0 && !breaks.some(([{ id }]) => claims.claimed.has(id))
  const swept = isOpen && (scenario.rule !== undefined || asSaved.waiting.length > 0)
  if (swept) {
    const wanted = rules.filter(({ id }) =>
      claims.named.length > 0 ? claims.named.includes(id) : claims.claimed.has(id),
    )
    const workers = target.process ? DEFAULT_WORKERS : 1
    const found = await breakInSweep({ executor, rules: wanted, stats, workers, unseenWrites }, scenario, options)
    doubts.push(...found.doubts)
    if (found.breaking) {
      shown = found.breaking
      stats.rules = {}
      breaks = countFindings(stats, rules, shown.view, false)
    }
  }
  options.onHistory?.(shown.history)
  if (evidence) await saveEvidence(evidence, shown).catch((error) => stats.problems.push(messageOf(error)))
  const result = {
    ...resultOf('replay', target, claims, stats),
    ...timelineOf(shown.view, breaks),
    ...(await chartPathsOf(
      shown,
      breaks.map(([, found]) => found),
    )),
    evidence,
    notLanded: [...asSaved.waiting],
    notPlayed,
    swept: swept || undefined,
    costs: scenario.item && costsOf(shown.history),
  }
  return ofSomeHistories(result, claims, doubts)
}

/** Runs one scenario. A counterexample that does not break as saved, or a fault that finds no place, leads to a sweep. */
export async function replay(target: Target, scenario: Saved, options: ReplayOptions = {}): Promise<Result> {
  const claims = claimsFor(target, scenario, options)
  if (options.inspect && !target.process)
    throw new UsageError(
      `"${target.id}" is simulated, and has no process to inspect. Run steerproof itself in a debugger.`,
    )
  if (options.evidence) tryEvidenceFolder(options.evidence)
  const stats = emptyStats()
  try {
    if (scenario.steps.some((step) => canTake(step, target.traits) && 'id' in step))
      return await play(target, scenario, claims, options, stats)
    stats.problems.push(`target "${target.id}" can take no input of this scenario, so nothing was run.`)
  } catch (error) {
    if (!(error instanceof TargetError)) throw error
    stats.problems.push(error.message)
  }
  return resultOf('replay', target, claims, stats)
}
