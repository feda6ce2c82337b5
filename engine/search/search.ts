import { setImmediate as nextTick } from 'node:timers/promises'
import pMap from 'p-map'
import { TargetError } from '../../model/errors.ts'
import type { Rule } from '../../properties/support/rule.ts'
import { addTally, count, emptyTally, type Tally } from '../results/stats.ts'
import type { Theatre } from '../simulation/executor.ts'
import { sweep } from './sweep.ts'
import type { Units } from './workload.ts'

/** One search: what to play, what to judge, and where to count. */
export interface Search {
  theatre: Theatre
  units: Units
  rules: readonly Rule[]
  tally: Tally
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

const CHUNK_UNITS = 8

export async function sweepChunk(
  theatre: Theatre,
  units: Units,
  rules: readonly Rule[],
  numbers: readonly number[],
): Promise<Tally> {
  const tally = emptyTally()
  try {
    for (const unit of numbers) {
      const { scenario, faults } = units.get(unit)
      await sweep(
        await theatre.stage(scenario),
        { faults },
        (play, branch, isShared) => void count(tally, rules, unit, play, branch, isShared),
      )
    }
  } catch (error) {
    if (!(error instanceof TargetError)) throw error
    tally.problems.push(error.message)
  }
  tally.transitions = theatre.taken
  return tally
}

function* chunksOf(numbers: Iterable<number>, isOver: () => boolean): Generator<number[]> {
  let chunk: number[] = []
  for (const unit of numbers) {
    if (isOver()) return
    if (chunk.push(unit) < CHUNK_UNITS) continue
    yield chunk
    chunk = []
  }
  if (chunk.length > 0) yield chunk
}

/** Sweeps each of these scenarios whole. Tallies add up in any order, so the workers do not change the result. */
export async function sweepUnits(
  { theatre, units, rules, tally, workers, isOver, onProgress }: Search,
  numbers: Iterable<number>,
): Promise<void> {
  const { id, isBundled } = theatre.target
  const pool = workers > 1 && isBundled ? await (await import('./pool.ts')).startPool(workers) : undefined
  const task = { target: id, seed: units.seed, rules: rules.map((rule) => rule.id) }
  try {
    await pMap(
      chunksOf(numbers, () => isOver() || tally.problems.length > 0),
      async (chunk) => {
        addTally(
          tally,
          await (pool?.run({ ...task, numbers: chunk } satisfies Chunk) ?? sweepChunk(theatre, units, rules, chunk)),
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
