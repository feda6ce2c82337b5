import { bundledTargets } from '../adapters/index.ts'
import { docketFor } from '../engine/claims.ts'
import { shrink, type Witness, witnessIn } from '../engine/shrink.ts'
import { Theatre } from '../engine/stage.ts'
import { sweep } from '../engine/sweep.ts'
import { DEFAULT_RUNS, Units } from '../engine/units.ts'
import type { Target } from '../model/contract.ts'
import { stepsIn } from '../scenarios/simpler.ts'
import { median, timed } from './measure.ts'

export interface Find {
  crashPoints: number
  seconds: number
  /** Of the shrunk counterexample, if there is one and it breaks the rule again when it is replayed. */
  steps: number | undefined
}

/** The default search, up to the first break of one rule. With `isDrawnOnly`, it leaves out the charts' paths. */
export async function find(target: Target, id: string, seed: number, isDrawnOnly = false): Promise<Find> {
  const [rule] = docketFor([], { rules: [id] }).rules
  if (!rule) throw new Error(`no rule ${id}`)
  const theatre = new Theatre(target)
  const units = new Units(target.traits, seed)
  let crashPoints = 0
  const [seconds, witness] = await timed(async () => {
    let found: Witness | undefined
    for (let unit = isDrawnOnly ? units.paths.length : 0; unit < units.paths.length + DEFAULT_RUNS && !found; unit++) {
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
  return { crashPoints, seconds, steps: scenario && recurs ? stepsIn(scenario) : undefined }
}

const SEEDS = Array.from({ length: 10 }, (_, at) => at + 1)

/** For each broken runtime: what the default search needs to find it, and on how many seeds drawn scenarios alone do. */
export async function finds(): Promise<Record<string, Record<string, number>>> {
  const rows: Record<string, Record<string, number>> = {}
  for (const { id, breaks, load } of await bundledTargets()) {
    if (!breaks) continue
    const target = await load()
    const [all, drawn]: [Find[], Find[]] = [[], []]
    for (const seed of SEEDS) {
      all.push(await find(target, breaks, seed))
      drawn.push(await find(target, breaks, seed, true))
    }
    rows[id] = {
      foundOnSeeds: all.filter(({ steps }) => steps).length,
      medianCrashPoints: median(all.map(({ crashPoints }) => crashPoints)),
      medianSeconds: median(all.map(({ seconds }) => seconds)),
      mostSteps: Math.max(...all.map(({ steps = 0 }) => steps)),
      drawnAloneOnSeeds: drawn.filter(({ steps }) => steps).length,
    }
  }
  return rows
}
