import { bundledTargets } from '../adapters/index.ts'
import { resolveClaims } from '../engine/results/claims.ts'
import type { Witness } from '../engine/results/sightings.ts'
import { MAX_EVENTS, shrink, witnessIn } from '../engine/search/shrink.ts'
import { sweep } from '../engine/search/sweep.ts'
import { DEFAULT_RUNS, Workload } from '../engine/search/workload.ts'
import { Executor } from '../engine/simulation/executor.ts'
import type { Target } from '../model/contract.ts'
import { stepsIn } from '../scenarios/parts.ts'
import { median, timed } from './measure.ts'

export interface Find {
  crashPoints: number
  seconds: number
  /** It was found in the suite, which comes first and is the same for each seed. */
  isInSuite: boolean
  /** Of the shrunk counterexample, if there is one and it breaks the rule again when it is replayed. */
  steps: number | undefined
}

/** The default search, up to the first break of one rule. */
export async function find(target: Target, id: string, seed: number): Promise<Find> {
  const [rule] = resolveClaims([], { rules: [id] }).rules
  if (!rule) throw new Error(`no rule ${id}`)
  const executor = new Executor(target)
  const workload = new Workload(target, seed)
  let [crashPoints, index] = [0, 0]
  const [seconds, witness] = await timed(async () => {
    let found: Witness | undefined
    for (; index < workload.suite.length + DEFAULT_RUNS && !found; index++) {
      const { scenario, ...options } = workload.get(index)
      await sweep(await executor.prepare(scenario), options, (execution, { added }) => {
        if (added.at(-1)?.fault === 'crash') crashPoints++
        found = witnessIn(execution, rule)
        return found !== undefined
      })
    }
    return found
  })
  const scenario =
    witness &&
    (await shrink(executor, rule, witness, { events: MAX_EVENTS, isLate: () => false })).execution.scenarioAsRun
  const recurs = scenario && witnessIn(await executor.run(scenario), rule)
  return {
    crashPoints,
    seconds,
    isInSuite: index <= workload.suite.length,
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
    for (const seed of SEEDS) all.push(all[0]?.isInSuite ? all[0] : await find(target, breaks, seed))
    rows[id] = {
      foundOnSeeds: all.filter(({ steps }) => steps).length,
      medianCrashPoints: median(all.map(({ crashPoints }) => crashPoints)),
      medianSeconds: median(all.map(({ seconds }) => seconds)),
      mostSteps: Math.max(...all.map(({ steps = 0 }) => steps)),
    }
  }
  return rows
}
