import type { Result } from '../../model/result.ts'
import { durationInWords } from '../../model/wording.ts'
import type { Stats } from '../results/stats.ts'
import { type Search, sweepWorkload } from './search.ts'

export interface Budget {
  startedAt: number
  timeMs: number
  /** How many scenarios to draw after the suite. */
  runs: number
  shard: Result['shard']
  onProgress: ((progress: CheckProgress) => void) | undefined
}

export interface CheckProgress extends Readonly<Stats> {
  phase: 'suite' | 'drawn'
  /** An estimate for this phase, once there is one. */
  secondsLeft: number | undefined
}

/** The scenarios from `start` up to `end` that are this shard's. */
function* numbersOf({ index, count }: NonNullable<Result['shard']>, start: number, end: number): Generator<number> {
  for (let at = start + ((((index - 1 - start) % count) + count) % count); at < end; at += count) yield at
}

/** Sweeps the suite, and then drawn scenarios for what is left of the budget. A suite that is cut short is a problem. */
export async function searchWithin(
  search: Search,
  { startedAt, timeMs, runs, shard = { index: 1, count: 1 }, onProgress }: Budget,
): Promise<{ scenarios: number; complete: boolean }> {
  const { stats, workload, executor } = search
  const msToDeadline = (): number => startedAt + timeMs - performance.now()
  const isOver = (): boolean => !!executor.signal?.aborted || msToDeadline() < 0 || stats.problems.length > 0

  /** Returns how long the rest of it would take, at the pace so far. */
  async function sweepPhase(phase: CheckProgress['phase'], numbers: Iterable<number>, total: number): Promise<number> {
    const [since, { scenarios, executions }] = [performance.now(), stats]
    let msLeft = Number.NaN
    function progress(waiting: number): void {
      const done = stats.executions - executions
      const share = (done / (done + waiting)) * ((stats.scenarios - scenarios) / total)
      msLeft = (performance.now() - since) * (1 / share - 1)
      const ms = phase === 'suite' ? msLeft : Math.min(msLeft, msToDeadline())
      onProgress?.({ ...stats, phase, secondsLeft: Number.isFinite(ms) ? Math.max(0, ms / 1000) : undefined })
    }
    // To begin many scenarios at once tells how long the suite will take, and gives each used process much to do.
    // Otherwise it would only leave more of them unfinished when the time is up.
    const maxOpen = phase === 'suite' || executor.storage.wasReused?.() ? undefined : search.workers
    await sweepWorkload({ ...search, maxOpen, isOver, onProgress: progress }, numbers)
    return msLeft
  }

  const fixed = [...numbersOf(shard, 0, workload.suite.length)]
  const msLeft = await sweepPhase('suite', fixed, fixed.length)
  const complete = stats.scenarios === fixed.length && stats.unswept === 0 && stats.problems.length === 0
  if (!complete && stats.problems.length === 0 && !executor.signal?.aborted) {
    const seconds = (performance.now() - startedAt + msLeft) / 1000
    const needs = Number.isFinite(seconds) ? ` It needs about ${durationInWords(seconds)} here.` : ''
    stats.problems.push(
      `The time ran out before ${workload.isOwn ? 'your scenarios were' : 'the suite was'} done.${needs} Leave out --time, raise it, or use --shard.`,
    )
  }
  const { length } = workload.suite
  if (runs > 0 && !isOver()) await sweepPhase('drawn', numbersOf(shard, length, length + runs), runs / shard.count)
  return { scenarios: fixed.length, complete }
}
