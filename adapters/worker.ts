import { emptyStats, type Stats } from '../engine/results/stats.ts'
import { type Chunk, sweepHere } from '../engine/search/search.ts'
import { Workload } from '../engine/search/workload.ts'
import { Executor } from '../engine/simulation/executor.ts'
import { RULES } from '../properties/index.ts'
import { loadTarget } from './load.ts'

let loaded: Promise<{ executor: Executor; workload: Workload }> | undefined

/** A worker thread of one check, so all of its chunks are for the same target and seed. */
export default async function work(chunk: Chunk): Promise<Stats> {
  loaded ??= loadTarget(chunk.target).then((target) => ({
    executor: new Executor(target),
    workload: new Workload(target, chunk.seed),
  }))
  const { executor, workload } = await loaded
  const rules = RULES.filter(({ id }) => chunk.rules.includes(id))
  const stats = emptyStats()
  await sweepHere({ executor, workload, rules, stats }, chunk.numbers)
  return stats
}
