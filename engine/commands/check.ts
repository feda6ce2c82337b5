import type { Target } from '../../model/contract.ts'
import { interrupted, TargetError, UsageError } from '../../model/errors.ts'
import { faultInWords } from '../../model/fault-words.ts'
import type { Result, RuleResult } from '../../model/result.ts'
import type { Scenario } from '../../model/scenario.ts'
import { recoveryConverges } from '../../properties/recovery-converges.ts'
import { survivesPowerLoss } from '../../properties/survives-power-loss.ts'
import { MAX_FAULTS, MAX_STEPS } from '../../scenarios/arbitrary.ts'
import { unfitSteps } from '../../scenarios/fit.ts'
import { SUITE_VERSION } from '../../scenarios/suite.ts'
import { tryFolder } from '../formats/output-files.ts'
import type { Claims } from '../results/claims.ts'
import { type ClaimOptions, resolveClaims } from '../results/claims.ts'
import { type Invocation, invocationFor } from '../results/command-line.ts'
import { DEFAULT_OUT } from '../results/counterexample.ts'
import type { Stats } from '../results/stats.ts'
import { emptyStats, noteFailure } from '../results/stats.ts'
import { observable, ofSomeHistories, resultOf, verdictOf } from '../results/verdict.ts'
import { carryOut } from '../search/attempts.ts'
import type { CheckProgress } from '../search/budget.ts'
import { findingsOf } from '../search/findings.ts'
import { DEFAULT_WORKERS } from '../search/sweep.ts'
import { DEFAULT_RUNS, Workload } from '../search/workload.ts'
import { Executor } from '../simulation/executor.ts'

export interface CheckOptions extends ClaimOptions {
  /** Sweep these in the suite's place. */
  scenarios?: readonly Scenario[] | undefined
  seed?: number | undefined
  /** How many scenarios to draw, after the suite. */
  runs?: number | undefined
  /** Search for this long. */
  timeMs?: number | undefined
  workers?: number | undefined
  /** Take every `count`-th scenario, from the `index`-th. The first is 1. */
  shard?: Result['shard']
  /** Accept a check that sees none of the target's writes. */
  unseenWrites?: boolean | undefined
  /** Where counterexamples go. */
  out?: string | undefined
  invocation?: Invocation | undefined
  signal?: AbortSignal | undefined
  onProgress?: ((progress: CheckProgress) => void) | undefined
}

const CONVERGES = recoveryConverges.id
const FOREVER = Number.POSITIVE_INFINITY

/** Why a search that found nothing has still shown too little. */
function problemsOf({ process }: Target, stats: Stats, isReported: boolean, isShard: boolean): string[] {
  if (stats.problems.length > 0) return []
  if (stats.crashPoints === 0 && !isShard) return ['No crash was injected. Give the check more --time or --runs.']
  // The other rules have seen only the start of such a history.
  if (!process || stats.cutShort === stats.cutShortByDamage || isReported) return []
  return [
    `The target died, hung or never came to rest after a fault, which cut short ${stats.cutShort} of the histories. Run the check with --rule ${CONVERGES}; on a slow machine, raise --timeout.`,
  ]
}

function limitsOf({ traits }: Target, { cutShortByDamage }: Stats, isReported: boolean): string[] {
  return [
    cutShortByDamage > 0 &&
      !isReported &&
      `Not tested: what follows a torn write or awkward text, because the target does not survive it. See --rule ${CONVERGES}.`,
    traits.fixedPrompt !== undefined &&
      `Not tested, because the runtime has its own prompt and tools: a session with a narrower grant${traits.shows.includes('tool') ? '' : ', and what its tools do'}.`,
  ].filter((line) => line !== false)
}

/** The parts of the user's scenarios that this target cannot be put through. */
async function leftOutOf(scenarios: readonly Scenario[], executor: Executor): Promise<string[]> {
  const leftOut: string[] = []
  for (const [at, scenario] of scenarios.entries()) {
    const steps = unfitSteps(scenario, executor.target.traits).map((step) => `this target cannot take ${step}`)
    const waiting = scenario.faults && steps.length === 0 ? (await executor.run(scenario)).waiting : []
    const faults = waiting.map((fault) => `this fault found no place: ${faultInWords(fault)}`)
    leftOut.push(...[...steps, ...faults].map((why) => `Scenario ${at + 1} was not run as written: ${why}.`))
  }
  return leftOut
}

function withHint(rule: RuleResult): RuleResult {
  if (rule.status !== 'not-reached') return rule
  const longer = `a longer search may reach it${rule.reached > 0 ? ' with a crash' : ''}`
  return {
    ...rule,
    hint: rule.id === survivesPowerLoss.id ? 'it takes traced writes, and no service but Postgres' : longer,
  }
}

async function search(target: Target, claims: Claims, options: CheckOptions): Promise<Result> {
  const { scenarios: own, seed = 1, shard, signal, timeMs = FOREVER, workers = DEFAULT_WORKERS } = options
  const { runs = own ? 0 : timeMs < FOREVER ? FOREVER : target.crashes === 'simulated' ? DEFAULT_RUNS : 0 } = options
  const { out = DEFAULT_OUT, invocation = invocationFor(target.id) } = options
  tryFolder(out)
  const budget = { startedAt: performance.now(), timeMs, runs, shard, onProgress: options.onProgress }
  const executor = new Executor(target, signal)
  const leftOut = await leftOutOf(own ?? [], executor)
  const job = {
    executor,
    workload: new Workload(target, seed, own),
    rules: observable(claims, target),
    budget,
    workers,
  }
  const { level, stats, suite, reuse, findings: replayed } = await carryOut(job)
  const findings = await findingsOf(replayed, { out, invocation, problems: stats.problems })
  // A finding of that rule says what cut a history short.
  const isReported = findings.has(CONVERGES)
  if (signal?.aborted) noteFailure(stats, interrupted())
  stats.problems.push(...problemsOf(target, stats, isReported, shard !== undefined))
  if (level.problem && !options.unseenWrites) stats.problems.push(level.problem)
  const judged = resultOf('check', target, claims, stats, findings)
  const result: Result = {
    ...judged,
    seed,
    bounds: {
      runs: runs === FOREVER ? undefined : runs,
      seconds: timeMs === FOREVER ? undefined : timeMs / 1000,
      steps: MAX_STEPS,
      faults: MAX_FAULTS,
    },
    shard,
    writes: level.writes,
    reuse,
    seconds: target.process && Math.round(performance.now() - budget.startedAt) / 1000,
    notChecked: [...judged.notChecked, ...limitsOf(target, stats, isReported)],
  }
  if (own) return ofSomeHistories({ ...result, ownScenarios: own.length }, claims, leftOut)
  return {
    ...result,
    rules: result.rules.map(withHint),
    suite: { version: SUITE_VERSION, ...suite },
    verdict: verdictOf(result.rules, result.problems, !shard),
  }
}

export async function check(target: Target, options: CheckOptions = {}): Promise<Result> {
  const { scenarios, seed = 1, shard } = options
  if (scenarios?.length === 0) throw new UsageError('"scenarios" is empty. Add one, or leave it out to run the suite.')
  if (scenarios && shard) throw new UsageError('shards split the suite. Leave out --shard, or your own scenarios.')
  const claims = resolveClaims(target.claims, options)
  return search(target, claims, options).catch((error) => {
    if (!(error instanceof TargetError)) throw error
    return { ...resultOf('check', target, claims, { ...emptyStats(), problems: [error.message] }), seed, shard }
  })
}
