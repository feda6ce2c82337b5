import type { Target } from '../../model/contract.ts'
import { interrupted, TargetError } from '../../model/errors.ts'
import type { Result } from '../../model/result.ts'
import { recoveryConverges } from '../../properties/recovery-converges.ts'
import { MAX_FAULTS, MAX_STEPS } from '../../scenarios/arbitrary.ts'
import { SUITE_VERSION } from '../../scenarios/suite.ts'
import { tryFolder } from '../formats/output-files.ts'
import { type ClaimOptions, resolveClaims } from '../results/claims.ts'
import { type Invocation, invocationFor } from '../results/command-line.ts'
import { DEFAULT_OUT } from '../results/counterexample.ts'
import { emptyStats, noteFailure } from '../results/stats.ts'
import { observable, resultOf, verdictOf } from '../results/verdict.ts'
import { carryOut } from '../search/attempts.ts'
import type { CheckProgress } from '../search/budget.ts'
import { findingsOf } from '../search/findings.ts'
import { DEFAULT_WORKERS } from '../search/sweep.ts'
import { DEFAULT_RUNS, Workload } from '../search/workload.ts'
import { Executor } from '../simulation/executor.ts'

export interface CheckOptions extends ClaimOptions {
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

export async function check(target: Target, options: CheckOptions = {}): Promise<Result> {
  const { seed = 1, shard, signal, timeMs = FOREVER, workers = DEFAULT_WORKERS } = options
  const { runs = timeMs < FOREVER ? FOREVER : target.crashes === 'simulated' ? DEFAULT_RUNS : 0 } = options
  const claims = resolveClaims(target.claims, options)
  const { out = DEFAULT_OUT, invocation = invocationFor(target.id) } = options
  tryFolder(out)
  const budget = { startedAt: performance.now(), timeMs, runs, shard, onProgress: options.onProgress }
  const executor = new Executor(target, signal)
  const job = {
    executor,
    workload: new Workload(target, seed),
    rules: observable(claims, target),
    budget,
    workers,
  }

  const outcome = await carryOut(job).catch((error) => {
    if (!(error instanceof TargetError)) throw error
    return error
  })
  if (outcome instanceof TargetError)
    return { ...resultOf('check', target, claims, { ...emptyStats(), problems: [outcome.message] }), seed, shard }
  const { level, stats, suite, reuse } = outcome
  const findings = await findingsOf(outcome.findings, { out, invocation, problems: stats.problems })
  if (signal?.aborted) noteFailure(stats, interrupted())
  if (stats.crashPoints === 0 && stats.problems.length === 0 && !shard)
    stats.problems.push('No crash was injected. Give the check more --time or --runs.')
  // The other rules have seen only the start of such a history.
  if (
    target.process &&
    stats.cutShort > stats.cutShortByDamage &&
    !findings.has(CONVERGES) &&
    stats.problems.length === 0
  ) {
    stats.problems.push(
      `The target died or hung after a fault, so ${stats.cutShort} histories were cut short. Run the check with --rule ${CONVERGES}; on a slow machine, raise --timeout.`,
    )
  }
  if (level.problem && !options.unseenWrites) stats.problems.push(level.problem)

  const result = resultOf('check', target, claims, stats, findings)
  if (stats.cutShortByDamage > 0 && !findings.has(CONVERGES))
    result.notChecked.push(
      `Not tested: what follows a torn write or awkward text, because the target does not survive it. See --rule ${CONVERGES}.`,
    )
  for (const rule of result.rules) {
    if (rule.status === 'not-reached')
      rule.hint = `a longer search may reach it${rule.reached > 0 ? ' with a crash' : ''}`
  }
  return {
    ...result,
    seed,
    bounds: {
      runs: runs === FOREVER ? undefined : runs,
      seconds: timeMs === FOREVER ? undefined : timeMs / 1000,
      steps: MAX_STEPS,
      faults: MAX_FAULTS,
    },
    shard,
    suite: { version: SUITE_VERSION, ...suite },
    writes: level.writes,
    reuse,
    verdict: verdictOf(result.rules, result.problems, !shard),
  }
}
