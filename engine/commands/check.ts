import { availableParallelism } from 'node:os'
import pMap from 'p-map'
import type { Target } from '../../model/contract.ts'
import { interrupted, TargetError } from '../../model/errors.ts'
import type { Counterexample, Result } from '../../model/result.ts'
import { recoveryConverges } from '../../properties/recovery-converges.ts'
import type { Rule } from '../../properties/support/rule.ts'
import { MAX_FAULTS, MAX_STEPS } from '../../scenarios/arbitrary.ts'
import { lackOf } from '../../scenarios/reach.ts'
import { SUITE_VERSION } from '../../scenarios/suite.ts'
import { type ClaimOptions, resolveClaims } from '../results/claims.ts'
import { type Invocation, invocationFor } from '../results/command-line.ts'
import { counterexampleOf } from '../results/counterexample.ts'
import { emptyStats, noteFailure, type Stats } from '../results/stats.ts'
import { observable, resultOf, verdictOf } from '../results/verdict.ts'
import { type Budget, type CheckProgress, searchWithin } from '../search/budget.ts'
import { confirm } from '../search/confirm.ts'
import { Reuse, ReuseRefuted } from '../search/reuse.ts'
import { DEFAULT_RUNS, Workload } from '../search/workload.ts'
import { type WriteLevel, writeLevelOf } from '../search/write-level.ts'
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
/** A real process gets this long to shrink each finding, or this share of the search's time if that is more. */
const SHRINK_MS = 5000
const SHRINK_SHARE = 0.05

/** What all attempts at one check share. */
interface Job {
  /** It starts a new process for each life. */
  executor: Executor
  workload: Workload
  rules: readonly Rule[]
  budget: Budget
  workers: number
  options: CheckOptions
}

interface Outcome {
  stats: Stats
  suite: Omit<NonNullable<Result['suite']>, 'version'>
  counterexamples: Map<string, Counterexample>
  reuse?: Result['reuse']
}

async function confirmAll(job: Job, stats: Stats, isReusing: boolean): Promise<Map<string, Counterexample>> {
  const { executor, rules, budget, workers, options } = job
  const { target, signal } = executor
  const { out = '.steerproof', invocation = invocationFor(target.id) } = options
  const isReal = target.crashes === 'sigkill'
  const shrinkMs = isReal ? Math.max(SHRINK_MS, (performance.now() - budget.startedAt) * SHRINK_SHARE) : FOREVER
  const counterexamples = new Map<string, Counterexample>()
  async function confirmRule(rule: Rule): Promise<void> {
    const { first, candidates = [] } = stats.rules[rule.id] ?? {}
    if (!first) return
    const scenarios = candidates.map(({ scenario }) => scenario)
    const confirmed = await confirm(executor, rule, scenarios, shrinkMs).catch((error) => noteFailure(stats, error))
    first.isUnconfirmed = !confirmed
    if (!confirmed) return
    first.message = confirmed.witness.finding.message
    const counterexample = await counterexampleOf(rule.id, confirmed.witness, out, invocation)
    counterexamples.set(rule.id, { ...counterexample, recurred: confirmed.recurred })
  }
  await pMap(rules, confirmRule, { concurrency: isReal ? workers : 1 })
  if (isReusing && !signal?.aborted && Object.values(stats.rules).some(({ first }) => first?.isUnconfirmed))
    throw new ReuseRefuted('a finding did not recur in new processes')
  return counterexamples
}

async function attempt(job: Job, reuse?: Reuse): Promise<Outcome> {
  const { workload, rules, budget, workers, options } = job
  const executor = reuse ? job.executor.on(reuse.pool) : job.executor
  const stats = emptyStats()
  const search = { executor, workload, rules, stats, workers, expand: reuse?.expand }
  const suite = await searchWithin(search, budget, options.onProgress).finally(() => reuse?.dispose())
  const isReusing = reuse !== undefined && reuse.counts.executions > 0
  const counterexamples = await confirmAll(job, stats, isReusing)
  return { stats, suite, counterexamples, reuse: isReusing ? reuse.counts : undefined }
}

/** Reuses processes where it can. At the first sign that this changes anything, it starts again without. */
async function carryOut(job: Job, { writes }: WriteLevel): Promise<Outcome> {
  const { target } = job.executor
  if (target.process && writes !== 'traced')
    return attempt({ ...job, executor: job.executor.on(target.process.untraced) })
  const pool = target.process?.pool?.(job.workers)
  const reuse = pool && new Reuse(pool, target)
  try {
    return await attempt(job, reuse)
  } catch (error) {
    if (!(error instanceof ReuseRefuted)) throw error
    return { ...(await attempt(job)), reuse: { executions: 0, audits: 0, refuted: error.message } }
  }
}

export async function check(target: Target, options: CheckOptions = {}): Promise<Result> {
  const { seed = 1, shard, signal, timeMs = FOREVER, workers = Math.min(availableParallelism(), 8) } = options
  const { runs = timeMs < FOREVER ? FOREVER : target.crashes === 'simulated' ? DEFAULT_RUNS : 0 } = options
  const claims = resolveClaims(target.claims, options)
  const budget = { startedAt: performance.now(), timeMs, runs, shard }
  const executor = new Executor(target, signal)
  const job = {
    executor,
    workload: new Workload(target, seed),
    rules: observable(claims, target),
    budget,
    workers,
    options,
  }

  const level = await writeLevelOf(executor).catch((error) => {
    if (!(error instanceof TargetError)) throw error
    return error
  })
  if (level instanceof TargetError)
    return { ...resultOf('check', target, claims, { ...emptyStats(), problems: [level.message] }), seed, shard }
  const { stats, suite, counterexamples, reuse } = await carryOut(job, level)
  if (signal?.aborted) noteFailure(stats, interrupted())
  if (stats.crashPoints === 0 && stats.problems.length === 0 && !shard)
    stats.problems.push('No crash was injected. Give the check more --time or --runs.')
  // The other rules have seen only the start of such a history.
  if (target.process && stats.cutShort > 0 && !counterexamples.has(CONVERGES) && stats.problems.length === 0) {
    stats.problems.push(
      `The target died or hung after a fault, so ${stats.cutShort} histories were cut short. Run the check with --rule ${CONVERGES}; on a slow machine, raise --timeout.`,
    )
  }
  if (level.problem && !options.unseenWrites) stats.problems.push(level.problem)

  const result = resultOf('check', target, claims, stats, counterexamples)
  for (const rule of result.rules) {
    if (rule.status === 'not-reached') rule.hint = lackOf(rule.id, target.traits) ?? 'a longer search may reach it'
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
