import type { Storage, Target } from '../../model/contract.ts'
import type { Control, HistoryEvent } from '../../model/history.ts'
import type { Scenario } from '../../model/scenario.ts'
import { fitTo } from '../../scenarios/fit.ts'
import { grantOf, MAIN, plansOf, sessionsOf } from './client.ts'
import { CONTROL_STEPS, controlOf } from './control.ts'
import type { Execution } from './execution.ts'
import type { FullDisk } from './faults.ts'
import { fullDisksFor, runToEnd } from './run.ts'
import type { Setup } from './setup.ts'
import { World } from './world.ts'

const MIN_MOVES = 2000
/** A simulated host makes no move but for a task, and a sweep can meet its livelock thousands of times. */
const MIN_SIMULATED_MOVES = 200
const MOVES_A_TASK = 50

/** All steps may be sent at once, so all of their work may fall after the last. */
function maxMovesFor({ steps, item }: Scenario, { crashes }: Target): number {
  const tasks = steps.reduce((sum, step) => sum + 1 + ('plan' in step ? (step.plan?.length ?? 0) : 0), 0)
  return Math.max(crashes === 'simulated' && !item ? MIN_SIMULATED_MOVES : MIN_MOVES, tasks * MOVES_A_TASK)
}

/** An unsteered run, and what it has shown of the target's writes. */
interface ControlRun {
  control: Control
  events: readonly HistoryEvent[]
  untraced: string | undefined
}

/** One target, ready for scenarios. */
export class Executor {
  readonly target: Target
  readonly storage: Storage
  readonly signal: AbortSignal | undefined
  readonly coverage: Set<readonly string[]> = new Set()
  #controls = new Map<boolean, Promise<ControlRun>>()

  constructor(target: Target, signal?: AbortSignal, storage: Storage = target) {
    this.signal = signal
    this.target = target
    this.storage = storage
  }

  /** The same target on other storage. */
  on(storage: Storage): Executor {
    const executor = new Executor(this.target, this.signal, storage)
    executor.#controls = this.#controls
    return executor
  }

  /** The transitions that the target has taken so far. */
  get taken(): string[] {
    return [...new Set([...this.coverage].flat())].sort()
  }

  /** Leaves out what the target cannot take. */
  async prepare(wanted: Scenario): Promise<Setup> {
    const setup = this.#bare(fitTo(wanted, this.target.traits))
    for (const step of setup.steps) {
      if (step.do !== 'send' || step.kind !== 'steer') continue
      const { session = MAIN } = step
      const { control } = await this.controlRun(wanted.narrow?.includes(session) ?? false)
      setup.controls = { ...setup.controls, [session]: control }
    }
    return setup
  }

  async run(scenario: Scenario): Promise<Execution> {
    const setup = await this.prepare(scenario)
    for (let fullDisks: readonly FullDisk[] | undefined = []; ; ) {
      const world: World = new World(setup, setup.scenario.faults ?? [], undefined, fullDisks)
      await runToEnd(world)
      fullDisks = fullDisksFor(world)
      if (!fullDisks) return world.execution
    }
  }

  /** It runs in new processes whatever the storage, because all else is compared with it. */
  controlRun(isNarrow: boolean): Promise<ControlRun> {
    let run = this.#controls.get(isNarrow)
    if (!run) {
      const setup = this.#bare({ steps: CONTROL_STEPS, narrow: isNarrow ? [MAIN] : [], calm: false })
      const world = new World({ ...setup, storage: this.target, coverage: new Set() }, [])
      run = runToEnd(world).then(() => ({
        control: controlOf(world.events, grantOf(setup.scenario, MAIN)),
        events: world.events,
        untraced: world.site.untraced,
      }))
      this.#controls.set(isNarrow, run)
    }
    return run
  }

  #bare(scenario: Scenario): Setup {
    const { target, storage, coverage, signal } = this
    return {
      target,
      storage,
      scenario,
      steps: scenario.steps,
      sessions: sessionsOf(scenario),
      itemGrant: grantOf(scenario, MAIN),
      plans: plansOf(scenario),
      canPause: target.traits.leaseMs !== undefined && !scenario.item,
      maxMoves: maxMovesFor(scenario, target),
      controls: undefined,
      coverage,
      signal,
    }
  }
}
