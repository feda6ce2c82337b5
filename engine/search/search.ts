import pMap from 'p-map'
import { RULES } from '../../properties/index.ts'
import type { Rule } from '../../properties/support/rule.ts'
import { addStats, count, noteFailure, type Stats } from '../results/stats.ts'
import type { Executor } from '../simulation/executor.ts'
import { type Branch, onlyFor, root } from './branch.ts'
import { type Schedule, sweepAll } from './sweep.ts'
import type { Workload } from './workload.ts'

/** One search: what to run, what to judge, and where to count. */
export interface Search extends Pick<Schedule, 'workers' | 'maxOpen' | 'isOver' | 'expand'> {
  executor: Executor
  workload: Workload
  rules: readonly Rule[]
  stats: Stats
  /** `waiting` is the number of executions that the scenarios begun so far still need. */
  onProgress?(waiting: number): void
}

/** A piece of a search, as plain data for a worker thread. */
export interface Chunk {
  target: string
  seed: number
  rules: string[]
  numbers: number[]
}

const CHUNK_SCENARIOS = 8

/** Sweeps these scenarios in this thread. A target's failure ends the search, and is noted as a problem. */
export async function sweepHere(search: Search, numbers: Iterable<number>): Promise<void> {
  const { executor, workload, rules, stats } = search
  function* roots(): Generator<Promise<Branch>> {
    for (const index of numbers) {
      const { scenario, ...task } = workload.get(index)
      yield executor.prepare(scenario).then((setup) => root(setup, { ...onlyFor(rules, task), index }))
    }
  }
  const { unswept } = stats
  function onProgress(waiting: readonly Branch[]): void {
    stats.unswept = waiting.reduce((sum, { pasts }) => sum + (pasts?.length ?? 1), unswept)
    search.onProgress?.(waiting.length)
  }
  try {
    await sweepAll(roots(), { ...search, onProgress }, (...visited) => void count(stats, rules, ...visited))
  } catch (error) {
    noteFailure(stats, error)
  }
  stats.transitions = executor.taken
}

function* chunksOf(numbers: Iterable<number>, isOver: () => boolean): Generator<number[]> {
  let chunk: number[] = []
  for (const index of numbers) {
    if (isOver()) return
    if (chunk.push(index) < CHUNK_SCENARIOS) continue
    yield chunk
    chunk = []
  }
  if (chunk.length > 0) yield chunk
}

/** Stats add up in any order, so the threads do not change the result. */
async function sweepInThreads(search: Search, numbers: Iterable<number>, threads: number): Promise<void> {
  const { executor, workload, rules, stats } = search
  const { target, signal } = executor
  const pool = await (await import('./threads.ts')).startThreads(threads)
  const task = { target: target.id, seed: workload.seed, rules: rules.map((rule) => rule.id) }
  try {
    await pMap(
      chunksOf(numbers, () => search.isOver?.() || stats.problems.length > 0),
      async (chunk) => {
        addStats(stats, await pool.run({ ...task, numbers: chunk } satisfies Chunk))
        search.onProgress?.(0)
      },
      // A second chunk waits for each thread, so that none is idle while this one counts.
      { concurrency: threads * 2, signal },
    )
  } catch (error) {
    if (!signal?.aborted) throw error
  } finally {
    await pool.destroy()
  }
}

/** Sweeps each of these scenarios whole, until the search is over. */
export function sweepWorkload(search: Search, numbers: Iterable<number>): Promise<void> {
  const { crashes, isBundled } = search.executor.target
  const { workers = 1 } = search
  if (crashes === 'sigkill') return sweepHere(search, numbers)
  // A thread gets only names, from which it makes the target, the scenarios and the rules anew.
  const isByName = isBundled && !search.workload.isOwn && search.rules.every((rule) => RULES.includes(rule))
  return workers > 1 && isByName
    ? sweepInThreads(search, numbers, workers)
    : sweepHere({ ...search, workers: 1 }, numbers)
}
