import { referenceTarget } from '../adapters/reference.ts'
import { AdmissionSpace } from '../engine/prove/admission.ts'
import type { AdmissionCharts } from '../engine/prove/admission-model.ts'
import { explore } from '../engine/prove/explore.ts'
import { count, emptyStats, type Stats } from '../engine/results/stats.ts'
import { sweep } from '../engine/search/sweep.ts'
import { Workload } from '../engine/search/workload.ts'
import { Executor } from '../engine/simulation/executor.ts'
import { reference } from '../impl/design.ts'
import type { Result } from '../model/result.ts'
import type { Scenario } from '../model/scenario.ts'
import { RULES } from '../properties/index.ts'
import { expectSame, type Measured, medianSeconds, steerproof, timed } from './measure.ts'
import { promelaOf } from './promela.ts'
import { statesBySpin } from './spin.ts'
import { stockSweep } from './stock.ts'
import { statesByXstateGraph, withoutTables } from './xstate-graph.ts'

const ADMISSION_RULES = RULES.filter(({ check }) => check)
const charts: AdmissionCharts = reference

async function ourSweep(scenarios: readonly Scenario[], stats: Stats): Promise<void> {
  const executor = new Executor(referenceTarget('reference'))
  for (const scenario of scenarios) {
    await sweep(
      await executor.prepare(scenario),
      { faults: [] },
      (execution, branch, isShared) => void count(stats, RULES, execution, branch, isShared),
    )
  }
}

export async function sweepVsStock(): Promise<Measured> {
  const workload = new Workload(referenceTarget('reference'), 20_270)
  // The runner keeps its place in the chart as a number, so it cannot run on a live actor.
  const drawn = Array.from({ length: 220 }, (_, at) => workload.get(workload.suite.length + at).scenario).filter(
    ({ item }) => !item,
  )
  const [scenarios, others] = [drawn.slice(0, 20), drawn.slice(20)]
  await ourSweep(others, emptyStats())
  await stockSweep(others.slice(0, 3), emptyStats())
  const [ours, stock] = [emptyStats(), emptyStats()]
  const [ourSeconds] = await timed(() => ourSweep(scenarios, ours))
  const [stockSeconds] = await timed(() => stockSweep(scenarios, stock))
  const { crashPoints, shared } = ours
  expectSame('crash points', crashPoints, stock.crashPoints)
  expectSame(
    'findings',
    RULES.map(({ id }) => ours.rules[id]),
    RULES.map(({ id }) => stock.rules[id]),
  )
  return {
    ratio: stockSeconds / ourSeconds,
    crashPoints,
    recoveries: crashPoints - shared,
    oursPerSecond: crashPoints / ourSeconds,
    stockPerSecond: crashPoints / stockSeconds,
  }
}

const unreduced = async (inputs: number): Promise<number> =>
  (await explore(new AdmissionSpace(charts, inputs, ADMISSION_RULES, false), { maxBytes: 2 ** 33 })).states

export async function proveVsXstateGraph(): Promise<Measured> {
  const states = await unreduced(3)
  const ourSeconds = await medianSeconds(3, () => unreduced(3))
  const [graphSeconds, graphStates] = await timed(() => statesByXstateGraph(withoutTables(charts), 3))
  const [graphOnOurTablesSeconds] = await timed(() => statesByXstateGraph(charts, 3))
  expectSame('states', states, graphStates)
  return { ratio: graphSeconds / ourSeconds, states, ourSeconds, graphSeconds, graphOnOurTablesSeconds }
}

export async function proveVsSpin(cwd: string): Promise<Measured> {
  const prove = async (...more: string[]): Promise<Result> =>
    JSON.parse(
      await steerproof(
        cwd,
        'prove',
        '--inputs',
        '4',
        '--rule',
        ADMISSION_RULES.map(({ id }) => id).join(),
        '--json',
        ...more,
      ),
    )
  const promela = promelaOf(charts, ADMISSION_RULES, 4)
  const [spinSeconds, states] = await timed(() => statesBySpin(promela, cwd))
  const [reducedSeconds, reduced] = await timed(() => prove())
  const [ourSeconds, whole] = await timed(() => prove('--no-symmetry'))
  expectSame('states', states, whole.states)
  expectSame('verdict', ['pass', 'pass'], [reduced.verdict, whole.verdict])
  return {
    ratio: spinSeconds / ourSeconds,
    symmetryGain: ourSeconds / reducedSeconds,
    states,
    reducedStates: reduced.states ?? 0,
    ourSeconds,
    reducedSeconds,
    spinSeconds,
  }
}

export async function twoWorkers(cwd: string): Promise<Measured> {
  const check = (workers: string): Promise<string> =>
    steerproof(cwd, 'check', 'broken/requeue-at-back', '--runs', '4000', '--workers', workers, '--json')
  const [oneSeconds, one] = await timed(() => check('1'))
  const [twoSeconds, two] = await timed(() => check('2'))
  expectSame('their results', one === two, true)
  const { crashPoints, recoveries } = JSON.parse(two) as Result
  return { ratio: oneSeconds / twoSeconds, oneSeconds, twoSeconds, crashPoints, recoveries }
}
