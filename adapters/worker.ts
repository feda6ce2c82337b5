import type { Tally } from '../engine/results/stats.ts'
import { type Chunk, sweepChunk } from '../engine/search/search.ts'
import { Units } from '../engine/search/workload.ts'
import { Theatre } from '../engine/simulation/executor.ts'
import { RULES } from '../properties/index.ts'
import { loadTarget } from './load.ts'

let loaded: Promise<{ theatre: Theatre; units: Units }> | undefined

/** A worker thread of one check, so all of its chunks are for the same target and seed. */
export default async function work(chunk: Chunk): Promise<Tally> {
  loaded ??= loadTarget(chunk.target).then((target) => ({
    theatre: new Theatre(target),
    units: new Units(target.traits, chunk.seed),
  }))
  const { theatre, units } = await loaded
  return sweepChunk(
    theatre,
    units,
    RULES.filter(({ id }) => chunk.rules.includes(id)),
    chunk.numbers,
  )
}
