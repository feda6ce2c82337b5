import { UnsoundImages } from '../../model/errors.ts'
import { covers } from '../../model/findings.ts'
import type { Result } from '../../model/result.ts'
import type { Rule } from '../../properties/support/rule.ts'
import { addStats, emptyStats, type Stats } from '../results/stats.ts'
import type { Executor } from '../simulation/executor.ts'
import { type Budget, searchWithin } from './budget.ts'
import { confirmAll, type Replayed } from './findings.ts'
import { Reuse, ReuseRefuted } from './reuse.ts'
import type { Workload } from './workload.ts'
import { unsoundLevel, type WriteLevel, writeLevelOf } from './write-level.ts'

/** A finding that used processes have shown this often, and new ones never, comes from their reuse and not from chance. */
const SIGHTINGS_TO_BLAME_REUSE = 4

/** What all attempts at one check share. */
export interface Job {
  /** It starts a new process for each life. */
  executor: Executor
  workload: Workload
  rules: readonly Rule[]
  budget: Budget
  workers: number
}

interface Attempt {
  stats: Stats
  suite: Omit<NonNullable<Result['suite']>, 'version'>
  findings: Replayed[]
  reuse?: Result['reuse']
}

const confirmed = (job: Job, stats: Stats, canReuse = false): Promise<Replayed[]> =>
  confirmAll({ ...job, canReuse, searchMs: performance.now() - job.budget.startedAt }, stats)

/** What only an abandoned attempt has found counts if it recurs, or if it was seen in a way that can be trusted. */
async function salvaged(job: Job, abandoned: Stats, known: Replayed[], areImagesSound: boolean): Promise<Replayed[]> {
  for (const { rule, seen } of known) {
    const findings = abandoned.rules[rule.id]?.findings ?? {}
    for (const [key, other] of Object.entries(findings)) if (covers(seen, other)) delete findings[key]
  }
  const tried = await confirmed(job, abandoned)
  return tried.filter(({ seen, recurred }) => recurred?.times !== 0 || (areImagesSound && seen.isInNewProcess))
}

/** Makes one attempt after another. Each that follows an abandoned one has the whole budget again. */
class Attempts {
  /** Of each attempt so far. */
  readonly #stats: Stats[] = []

  async inNewProcesses(given: Job, areImagesSound = true): Promise<Attempt> {
    const abandoned = this.#stats.reduce(addStats, emptyStats())
    const job = this.#stats.length > 0 ? { ...given, budget: { ...given.budget, startedAt: performance.now() } } : given
    const stats = this.#begin()
    const suite = await searchWithin({ ...job, stats }, job.budget)
    const findings = await confirmed(job, stats)
    return { stats, suite, findings: [...findings, ...(await salvaged(job, abandoned, findings, areImagesSound))] }
  }

  async byImages(job: Job): Promise<Attempt> {
    const { target } = job.executor
    const pool = target.process?.pool?.(job.workers)
    if (!pool) return this.inNewProcesses(job)
    return this.#inUsedProcesses(job, new Reuse(pool, target)).catch(async (error) => {
      if (!(error instanceof ReuseRefuted)) throw error
      return { ...(await this.inNewProcesses(job)), reuse: { executions: 0, audits: 0, refuted: error.message } }
    })
  }

  async #inUsedProcesses(job: Job, reuse: Reuse): Promise<Attempt> {
    const stats = this.#begin()
    const search = { ...job, executor: job.executor.on(reuse.pool), stats, expand: reuse.expand }
    const suite = await searchWithin(search, job.budget).finally(() => reuse.dispose())
    const findings = await confirmed(job, stats, reuse.counts.audits > 0)
    if (reuse.counts.executions === 0) return { stats, suite, findings }
    const comesFromReuse = ({ seen, recurred }: Replayed): boolean =>
      recurred?.times === 0 && !seen.isInNewProcess && seen.times >= SIGHTINGS_TO_BLAME_REUSE
    if (!job.executor.signal?.aborted && findings.some(comesFromReuse))
      throw new ReuseRefuted('a finding came again and again in used processes, and never in new ones')
    return { stats, suite, findings, reuse: reuse.counts }
  }

  #begin(): Stats {
    const stats = emptyStats()
    this.#stats.push(stats)
    return stats
  }
}

/**
 * Searches in the fastest way that is sound for the target: images in used processes, images in new ones, or a real kill
 * for each point. At the first sign that a way is not, it starts again with the next.
 */
export async function carryOut(job: Job): Promise<Attempt & { level: WriteLevel }> {
  const { executor } = job
  const byKills = { ...job, executor: executor.untraced() }
  const attempts = new Attempts()
  try {
    const level = await writeLevelOf(executor)
    return { level, ...(await (level.writes === 'traced' ? attempts.byImages(job) : attempts.inNewProcesses(byKills))) }
  } catch (error) {
    if (!(error instanceof UnsoundImages)) throw error
    return { level: await unsoundLevel(executor, error.message), ...(await attempts.inNewProcesses(byKills, false)) }
  }
}
