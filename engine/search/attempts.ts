import pMap from 'p-map'
import { UnsoundImages } from '../../model/errors.ts'
import type { Counterexample, Result } from '../../model/result.ts'
import type { Rule } from '../../properties/support/rule.ts'
import type { Invocation } from '../results/command-line.ts'
import { counterexampleOf } from '../results/counterexample.ts'
import { emptyStats, noteFailure, ruleStats, type Stats } from '../results/stats.ts'
import type { Executor } from '../simulation/executor.ts'
import { type Budget, searchWithin } from './budget.ts'
import { confirm } from './confirm.ts'
import { Reuse, ReuseRefuted } from './reuse.ts'
import type { Workload } from './workload.ts'
import { unsoundLevel, type WriteLevel, writeLevelOf } from './write-level.ts'

/** A real process gets this long to shrink each finding, or this share of the search's time if that is more. */
const SHRINK_MS = 5000
const SHRINK_SHARE = 0.05

/** What all attempts at one check share. */
export interface Job {
  /** It starts a new process for each life. */
  executor: Executor
  workload: Workload
  rules: readonly Rule[]
  budget: Budget
  workers: number
  out: string
  invocation: Invocation
}

interface Attempt {
  stats: Stats
  suite: Omit<NonNullable<Result['suite']>, 'version'>
  counterexamples: Map<string, Counterexample>
  reuse?: Result['reuse']
}

/** What only an `abandoned` attempt has found is tried too, and counts if it recurs. */
async function confirmAll(job: Job, stats: Stats, abandoned?: Stats): Promise<Map<string, Counterexample>> {
  const { executor, rules, budget, workers, out, invocation } = job
  const isReal = executor.target.crashes === 'sigkill'
  const searchMs = performance.now() - budget.startedAt
  const shrinkMs = isReal ? Math.max(SHRINK_MS, searchMs * SHRINK_SHARE) : Number.POSITIVE_INFINITY
  const counterexamples = new Map<string, Counterexample>()
  async function confirmRule(rule: Rule): Promise<void> {
    const own = stats.rules[rule.id]
    const { first, candidates = [] } = (own?.first ? own : abandoned?.rules[rule.id]) ?? {}
    if (!first) return
    const scenarios = candidates.map(({ scenario }) => scenario)
    const confirmed = await confirm(executor, rule, scenarios, shrinkMs).catch((error) => noteFailure(stats, error))
    first.isUnconfirmed = !confirmed
    if (!confirmed) return
    ruleStats(stats, rule.id).first = { ...first, message: confirmed.witness.finding.message }
    const counterexample = await counterexampleOf(rule.id, confirmed.witness, out, invocation)
    counterexamples.set(rule.id, { ...counterexample, recurred: confirmed.recurred })
  }
  await pMap(rules, confirmRule, { concurrency: isReal ? workers : 1 })
  return counterexamples
}

/** An attempt that follows an abandoned one has the whole budget again. */
async function inNewProcesses(given: Job, abandoned?: Stats): Promise<Attempt> {
  const job = abandoned ? { ...given, budget: { ...given.budget, startedAt: performance.now() } } : given
  const stats = emptyStats()
  const suite = await searchWithin({ ...job, stats }, job.budget)
  return { stats, suite, counterexamples: await confirmAll(job, stats, abandoned) }
}

async function inUsedProcesses(job: Job, reuse: Reuse, stats: Stats): Promise<Attempt> {
  const search = { ...job, executor: job.executor.on(reuse.pool), stats, expand: reuse.expand }
  const suite = await searchWithin(search, job.budget).finally(() => reuse.dispose())
  const counterexamples = await confirmAll(job, stats)
  if (reuse.counts.executions === 0) return { stats, suite, counterexamples }
  if (!job.executor.signal?.aborted && Object.values(stats.rules).some(({ first }) => first?.isUnconfirmed))
    throw new ReuseRefuted('a finding did not recur in new processes')
  return { stats, suite, counterexamples, reuse: reuse.counts }
}

async function byImages(job: Job, stats: Stats): Promise<Attempt> {
  const { target } = job.executor
  const pool = target.process?.pool?.(job.workers)
  if (!pool) return inNewProcesses(job)
  return inUsedProcesses(job, new Reuse(pool, target), stats).catch(async (error) => {
    if (!(error instanceof ReuseRefuted)) throw error
    return { ...(await inNewProcesses(job, stats)), reuse: { executions: 0, audits: 0, refuted: error.message } }
  })
}

/**
 * Searches in the fastest way that is sound for the target: images in used processes, images in new ones, or a real kill
 * for each point. At the first sign that a way is not, it starts again with the next.
 */
export async function carryOut(job: Job): Promise<Attempt & { level: WriteLevel }> {
  const { executor } = job
  const byKills = { ...job, executor: executor.on(executor.target.process?.untraced ?? executor.target) }
  const stats = emptyStats()
  try {
    const level = await writeLevelOf(executor)
    return { level, ...(await (level.writes === 'traced' ? byImages(job, stats) : inNewProcesses(byKills))) }
  } catch (error) {
    if (!(error instanceof UnsoundImages)) throw error
    return { level: await unsoundLevel(executor, error.message), ...(await inNewProcesses(byKills, stats)) }
  }
}
