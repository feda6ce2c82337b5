import { bundledTargets } from '../adapters/index.ts'
import { docketFor } from '../engine/results/claims.ts'
import { shrink, type Witness, witnessIn } from '../engine/search/shrink.ts'
import { sweep } from '../engine/search/sweep.ts'
import { DEFAULT_RUNS, Units } from '../engine/search/workload.ts'
import { Theatre } from '../engine/simulation/executor.ts'
import type { Target } from '../model/contract.ts'
import { stepsIn } from '../scenarios/simpler.ts'
import { median, timed } from './measure.ts'

export interface Find {
  crashPoints: number
  seconds: number
  /** It was found on the charts' paths, which come first and are the same for each seed. */
  isOnPaths: boolean
  /** Of the shrunk counterexample, if there is one and it breaks the rule again when it is replayed. */
  steps: number | undefined
}

/** The default search, up to the first break of one rule. */
export async function find(target: Target, id: string, seed: number): Promise<Find> {
  const [rule] = docketFor([], { rules: [id] }).rules
  if (!rule) throw new Error(`no rule ${id}`)
  const theatre = new Theatre(target)
  const units = new Units(target.traits, seed)
  let [crashPoints, unit] = [0, 0]
  const [seconds, witness] = await timed(async () => {
    let found: Witness | undefined
    for (; unit < units.paths.length + DEFAULT_RUNS && !found; unit++) {
      const { scenario, faults } = units.get(unit)
      await sweep(await theatre.stage(scenario), { faults }, (play, { added }) => {
        if (added.at(-1)?.fault === 'crash') crashPoints++
        found = witnessIn(play, rule)
        return found !== undefined
      })
    }
    return found
  })
  const scenario = witness && (await shrink(theatre, rule, witness, () => false)).play.played
  const recurs = scenario && witnessIn(await theatre.play(scenario), rule)
  return {
    crashPoints,
    seconds,
    isOnPaths: unit <= units.paths.length,
    steps: scenario && recurs ? stepsIn(scenario) : undefined,
  }
}

const SEEDS = Array.from({ length: 10 }, (_, at) => at + 1)

/** For each broken runtime: what the default search needs to find it. */
export async function finds(): Promise<Record<string, Record<string, number>>> {
  const rows: Record<string, Record<string, number>> = {}
  for (const { id, breaks, load } of await bundledTargets()) {
    if (!breaks) continue
    const target = await load()
    const all: Find[] = []
    for (const seed of SEEDS) all.push(all[0]?.isOnPaths ? all[0] : await find(target, breaks, seed))
    rows[id] = {
      foundOnSeeds: all.filter(({ steps }) => steps).length,
      medianCrashPoints: median(all.map(({ crashPoints }) => crashPoints)),
      medianSeconds: median(all.map(({ seconds }) => seconds)),
      mostSteps: Math.max(...all.map(({ steps = 0 }) => steps)),
    }
  }
  return rows
}
