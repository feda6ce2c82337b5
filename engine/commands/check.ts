import { availableParallelism } from 'node:os'
import pMap from 'p-map'
import type { Target } from '../../model/contract.ts'
import { interrupted, TargetError } from '../../model/errors.ts'
import type { Counterexample, Result } from '../../model/result.ts'
import type { Scenario } from '../../model/scenario.ts'
import { MAX_FAULTS, MAX_STEPS } from '../../scenarios/arbitrary.ts'
import { lackOf } from '../../scenarios/reach.ts'
import { type ClaimOptions, resolveClaims } from '../results/claims.ts'
import { type Invocation, invocationFor } from '../results/command-line.ts'
import { counterexampleOf } from '../results/counterexample.ts'
import { emptyStats, type Stats } from '../results/stats.ts'
import { observable, resultOf, verdictOf } from '../results/verdict.ts'
import { confirm } from '../search/confirm.ts'
import { type Search, sweepWorkload } from '../search/search.ts'
import { survey } from '../search/survey.ts'
import { DEFAULT_RUNS, Workload } from '../search/workload.ts'
import { Executor } from '../simulation/executor.ts'

export interface CheckOptions extends ClaimOptions {
  seed?: number | undefined
  /** How many scenarios to draw, after the paths through the charts. For a real process: how many to sweep whole. */
  runs?: number | undefined
  /** Search for this long. */
  timeMs?: number | undefined
  workers?: number | undefined
  /** Take every `count`-th scenario, from the `index`-th. The first is 1. */
  shard?: Result['shard']
  /** Where counterexamples go. */
  out?: string | undefined
  invocation?: Invocation | undefined
  signal?: AbortSignal | undefined
  onProgress?: ((stats: Readonly<Stats>) => void) | undefined
}

const DEFAULT_SECONDS = 60
/** The drawn scenarios among which the search of a real process chooses. */
const CANDIDATES = 3000
const FOREVER = Number.POSITIVE_INFINITY

function* numbersOf({ index, count }: NonNullable<Result['shard']>, end: number): Generator<number> {
  for (let at = index - 1; at < end; at += count) yield at
}

export async function check(target: Target, options: CheckOptions = {}): Promise<Result> {
  const { seed = 1, runs, shard, out = '.steerproof', invocation = invocationFor(target.id), signal } = options
  const { workers = Math.min(availableParallelism(), 8) } = options
  const isReal = target.crashes === 'sigkill'
  const timeMs =
    options.timeMs ?? (isReal && runs === undefined ? (target.defaultSeconds ?? DEFAULT_SECONDS) * 1000 : FOREVER)
  const startedAt = performance.now()
  const isPast = (share: number): boolean => signal?.aborted === true || performance.now() - startedAt > timeMs * share

  const claims = resolveClaims(target.claims, options)
  const rules = observable(claims, target)
  const executor = new Executor(target, signal)
  const workload = new Workload(target.traits, seed)
  const stats = emptyStats()
  const hasBreak = (): boolean => Object.values(stats.rules).some(({ first }) => first)
  // On a real process, findings need a good part of the time to be confirmed and shrunk.
  const isOver = (): boolean => isPast(isReal ? (hasBreak() ? 0.6 : 0.92) : 1)
  const search: Search = {
    executor,
    workload,
    rules,
    stats,
    workers,
    isOver,
    onProgress: () => options.onProgress?.(stats),
  }
  const noteFailure = (error: unknown): undefined => {
    if (!(error instanceof TargetError)) throw error
    if (!stats.problems.includes(error.message)) stats.problems.push(error.message)
  }

  const drawn = isReal ? CANDIDATES : (runs ?? (timeMs === FOREVER ? DEFAULT_RUNS : FOREVER))
  const numbers = numbersOf(shard ?? { index: 1, count: 1 }, workload.paths.length + drawn)
  const searched = isReal
    ? survey(search, [...numbers], Math.ceil((runs ?? FOREVER) / (shard?.count ?? 1)))
    : sweepWorkload(search, numbers)
  const breaks: Map<string, Scenario[]> | undefined = (await searched.catch(noteFailure)) ?? undefined

  const counterexamples = new Map<string, Counterexample>()
  const broken = rules.filter(({ id }) => stats.rules[id]?.first)
  await pMap(
    broken,
    async (rule, at) => {
      const seen = stats.rules[rule.id]
      if (!seen?.first?.scenario) return
      const share = 0.6 + (0.28 * Math.ceil((at + 1) / workers)) / Math.ceil(broken.length / workers)
      const executions = breaks?.get(rule.id) ?? [seen.first.scenario]
      const confirmed = await confirm(executor, rule, executions, () => isPast(isReal ? share : FOREVER)).catch(
        noteFailure,
      )
      seen.first.isUnconfirmed = !confirmed
      if (!confirmed) return
      seen.first.message = confirmed.witness.finding.message
      const counterexample = await counterexampleOf(rule.id, confirmed.witness, out, invocation)
      counterexamples.set(rule.id, { ...counterexample, recurred: confirmed.recurred })
    },
    { concurrency: isReal ? workers : 1 },
  )
  if (signal?.aborted) noteFailure(interrupted())
  if (stats.crashPoints === 0 && stats.problems.length === 0)
    stats.problems.push('No crash landed. Give the check more --time or --runs.')
  const result = resultOf('check', target, claims, stats, counterexamples)
  for (const rule of result.rules) {
    if (rule.status === 'not-reached') rule.hint = lackOf(rule.id, target.traits) ?? 'a longer search may reach it'
  }
  const bounds = {
    runs: isReal || drawn === FOREVER ? runs : drawn,
    seconds: timeMs === FOREVER ? undefined : timeMs / 1000,
    steps: MAX_STEPS,
    faults: MAX_FAULTS,
  }
  return { ...result, seed, bounds, shard, verdict: verdictOf(result.rules, result.problems, !shard) }
}
