import { availableParallelism } from 'node:os'
import pMap from 'p-map'
import { loadTarget } from '../adapters/load.ts'
import { count, emptyStats } from '../engine/results/stats.ts'
import { type Branch, root } from '../engine/search/branch.ts'
import { Reuse } from '../engine/search/reuse.ts'
import { sweepAll } from '../engine/search/sweep.ts'
import { Workload } from '../engine/search/workload.ts'
import { Executor } from '../engine/simulation/executor.ts'
import type { Target } from '../model/contract.ts'
import { isHeldAt } from '../model/faults.ts'
import type { Scenario } from '../model/scenario.ts'
import { RULES } from '../properties/index.ts'
import { type Measured, timed } from './measure.ts'

/** Real kills cost the same at each point, so they are timed on this many, evenly spread. */
const KILLS = 24
const workers = Math.min(availableParallelism(), 8)

interface Swept {
  seconds: number
  /** Each point, as a scenario that crashes there. */
  points: Scenario[]
  first: { crashPoints: number; recoveries: number }
  second: { crashPoints: number; recoveries: number }
}

/** The crashes of these scenarios as `check` sweeps them, with its process starts and audits, and no other fault. */
async function byImages(executor: Executor, workload: Workload, numbers: readonly number[]): Promise<Swept> {
  const { target } = executor
  const pool = target.process?.pool?.(workers)
  const reuse = pool && new Reuse(pool, target)
  const pooled = executor.on(pool ?? target)
  const stats = emptyStats()
  const points: Scenario[] = []
  const [first, second] = [0, 1].map(() => ({ crashPoints: 0, recoveries: 0 })) as [Swept['first'], Swept['first']]
  function* roots(): Generator<Promise<Branch>> {
    for (const index of numbers) {
      const { scenario, ...options } = workload.get(index)
      yield pooled.prepare({ ...scenario, faults: undefined }).then((setup) => root(setup, { ...options, faults: [] }))
    }
  }
  const [seconds] = await timed(() =>
    sweepAll(roots(), { workers, expand: reuse?.expand }, (execution, branch, isShared) => {
      count(stats, RULES, execution, branch, isShared)
      const counts = [undefined, first, second][branch.added.length]
      if (!counts) return
      counts.crashPoints++
      if (!isShared) counts.recoveries++
      points.push(execution.scenarioAsRun)
    }).finally(() => reuse?.dispose()),
  )
  return { seconds, points, first, second }
}

/** Seconds for one point, if each is run from the start with no tracer, killed, and recovered in a new process. */
async function byKills(executor: Executor, points: readonly Scenario[]): Promise<number> {
  const held = points.filter(({ faults = [] }) => faults.every(({ at }) => isHeldAt(at)))
  const sample = Array.from(
    { length: KILLS },
    (_, at) => held[Math.floor(((at + 0.5) * held.length) / KILLS)] as Scenario,
  )
  const untraced = executor.on((executor.target.process as NonNullable<Target['process']>).untraced)
  const [seconds] = await timed(() => pMap(sample, (scenario) => untraced.run(scenario), { concurrency: workers }))
  return seconds / KILLS
}

async function compare(executor: Executor, workload: Workload, numbers: readonly number[]): Promise<Measured> {
  const { seconds, points, first, second } = await byImages(executor, workload, numbers)
  const killSeconds = await byKills(executor, points)
  return {
    ratio: (points.length / seconds) * killSeconds,
    scenarios: numbers.length,
    seconds,
    pointsPerSecond: points.length / seconds,
    recoveriesPerSecond: (first.recoveries + second.recoveries) / seconds,
    killsPerSecond: 1 / killSeconds,
    first,
    second,
  }
}

const range = (from: number, to: number): number[] => Array.from({ length: to - from }, (_, at) => from + at)

/** The drawn scenarios that a library's suite is followed by. A process serves one image of each scenario. */
const DRAWN = 200
/** The scenarios of a server's suite that are timed. Each image costs a start, so a few tell as much as all. */
const SERVER_SCENARIOS = range(1, 4)

async function prepared(id: string): Promise<{ executor: Executor; workload: Workload }> {
  const executor = new Executor(await loadTarget(id))
  await Promise.all([true, false].map((isNarrow) => executor.controls.of(isNarrow)))
  return { executor, workload: new Workload(executor.target, 20_271) }
}

export async function imagesVsKillsOn(id: string, isLibrary: boolean): Promise<Measured> {
  const { executor, workload } = await prepared(id)
  if (!isLibrary) return compare(executor, workload, SERVER_SCENARIOS)
  const { length } = workload.suite
  const suiteAlone = await compare(executor, workload, range(0, length))
  return { ...(await compare(executor, workload, range(0, length + DRAWN))), suiteAlone }
}

/** The suite on the reference. Each real kill has a new database. */
export async function postgresVsKills(): Promise<Measured> {
  const { executor, workload } = await prepared('reference:postgres')
  return compare(executor, workload, range(0, workload.suite.length))
}

/** Crash points judged a second, against a real kill for each. The ratio is that of the slower library. */
export async function imagesVsKills(): Promise<Measured> {
  const [pi, langgraph] = [await imagesVsKillsOn('pi', true), await imagesVsKillsOn('langgraph', true)]
  const [codex, opencode] = [await imagesVsKillsOn('codex', false), await imagesVsKillsOn('opencode', false)]
  return { ratio: Math.min(pi.ratio, langgraph.ratio), pi, langgraph, codex, opencode }
}
