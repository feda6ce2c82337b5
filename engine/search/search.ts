import { setImmediate as nextTick } from 'node:timers/promises'
import pMap from 'p-map'
import { TargetError } from '../../model/errors.ts'
import type { Rule } from '../../properties/support/rule.ts'
import { addStats, count, emptyStats, type Stats } from '../results/stats.ts'
import type { Executor } from '../simulation/executor.ts'
import { sweep } from './sweep.ts'
import type { Workload } from './workload.ts'

/** One search: what to play, what to judge, and where to count. */
export interface Search {
  executor: Executor
  workload: Workload
  rules: readonly Rule[]
  stats: Stats
  workers: number
  /** Asked between plays. */
  isOver(): boolean
  onProgress(): void
}

/** A piece of a search, as plain data for a worker thread. */
export interface Chunk {
  target: string
  seed: number
  rules: string[]
  numbers: number[]
}

const CHUNK_SCENARIOS = 8

export async function sweepChunk(
  executor: Executor,
  workload: Workload,
  rules: readonly Rule[],
  numbers: readonly number[],
): Promise<Stats> {
  const stats = emptyStats()
  try {
    for (const index of numbers) {
      const { scenario, faults } = workload.get(index)
      await sweep(
        await executor.prepare(scenario),
        { faults },
        (execution, branch, isShared) => void count(stats, rules, index, execution, branch, isShared),
      )
    }
  } catch (error) {
    if (!(error instanceof TargetError)) throw error
    stats.problems.push(error.message)
  }
  stats.transitions = executor.taken
  return stats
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

/** Sweeps each of these scenarios whole. Tallies add up in any order, so the workers do not change the result. */
export async function sweepWorkload(
  { executor, workload, rules, stats, workers, isOver, onProgress }: Search,
  numbers: Iterable<number>,
): Promise<void> {
  const { id, isBundled } = executor.target
  const pool = workers > 1 && isBundled ? await (await import('./pool.ts')).startPool(workers) : undefined
  const task = { target: id, seed: workload.seed, rules: rules.map((rule) => rule.id) }
  try {
    await pMap(
      chunksOf(numbers, () => isOver() || stats.problems.length > 0),
      async (chunk) => {
        addStats(
          stats,
          await (pool?.run({ ...task, numbers: chunk } satisfies Chunk) ??
            sweepChunk(executor, workload, rules, chunk)),
        )
        onProgress()
        await nextTick()
      },
      // A second chunk waits for each worker, so that none is idle while this thread counts.
      { concurrency: pool ? workers * 2 : 1 },
    )
  } finally {
    await pool?.destroy()
  }
}
