import type { Inspect, Storage, Target } from '../../model/contract.ts'
import { isPowerLoss } from '../../model/faults.ts'
import type { Scenario } from '../../model/scenario.ts'
import { fitTo } from '../../scenarios/fit.ts'
import { grantOf, MAIN, plansOf, sessionsOf } from './client.ts'
import { Controls } from './controls.ts'
import type { Execution } from './execution.ts'
import { runWithTraps } from './run.ts'
import type { Setup } from './setup.ts'
import { hasRace, UncrashedRuns } from './uncrashed.ts'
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

async function runWhole(setup: Setup): Promise<Execution> {
  const { world } = await runWithTraps([], (traps) => ({
    world: new World(setup, setup.scenario.faults ?? [], undefined, traps),
  }))
  return Object.assign(world.execution, { evidence: world.site.evidence })
}

/** One target, ready for scenarios. */
export class Executor {
  readonly target: Target
  readonly storage: Storage
  readonly signal: AbortSignal | undefined
  readonly coverage: Set<readonly string[]> = new Set()
  readonly controls: Controls

  constructor(target: Target, signal?: AbortSignal, storage: Storage = target, controls?: Controls) {
    this.signal = signal
    this.target = target
    this.storage = storage
    // They run in new processes whatever the storage, because all else is compared with them.
    this.controls =
      controls ??
      new Controls(target.traits, (scenario) => ({ ...this.#bare(scenario), storage: target, coverage: new Set() }))
  }

  /** The same target on other storage. */
  on(storage: Storage): Executor {
    return new Executor(this.target, this.signal, storage, this.controls)
  }

  /** The same target with no tracer, and so with a real kill for each crash. */
  untraced(): Executor {
    return this.on(this.target.process?.untraced ?? this.target)
  }

  /** The transitions that the target has taken so far. */
  get taken(): string[] {
    return [...new Set([...this.coverage].flat())].sort()
  }

  /** Leaves out what the target cannot take. */
  async prepare(wanted: Scenario): Promise<Setup> {
    const setup = this.#bare(fitTo(wanted, this.target.traits))
    const steered = setup.steps.flatMap((step) =>
      step.do === 'send' && step.kind === 'steer' ? [step.session ?? MAIN] : [],
    )
    await this.controls.supply(setup, [...new Set(steered)])
    if (this.target.process) this.#compareWithOtherRuns(setup)
    return setup
  }

  /** `only` holds for this run, and not for those that it is compared with. */
  async run(scenario: Scenario, only?: Partial<Pick<Setup, 'storage' | 'moves'>>): Promise<Execution> {
    const setup = Object.assign(await this.prepare(scenario), only)
    const execution = await runWhole(setup)
    await setup.addComparisons?.(execution)
    return execution
  }

  /** The same, with all that a real process prints, asks and writes kept as evidence. */
  runForEvidence(scenario: Scenario, inspect?: Inspect): Promise<Execution> {
    const { process } = this.target
    return this.run(
      scenario,
      process && { storage: process.keepingEvidence(this.storage !== process.untraced, inspect) },
    )
  }

  #compareWithOtherRuns(setup: Setup): void {
    const { scenario } = setup
    // A log shows a rejection that has begun. Without one, only another run can.
    const uncrashed =
      !this.target.traits.shows.includes('store') &&
      !hasRace(scenario) &&
      new UncrashedRuns(
        async (faults) =>
          (await runWhole({ ...setup, storage: this.storage, scenario: { ...scenario, faults } })).events,
      )
    setup.addComparisons = async (execution) => {
      if (execution.landed.some(({ fault }) => isPowerLoss(fault))) return
      if (uncrashed) execution.wouldReject = await uncrashed.wouldReject(execution.history.events, execution.landed)
      if (setup.controls) await this.controls.learnDrift(setup, execution)
    }
    setup.isWorking = () =>
      this.controls.of(true).then(
        () => true,
        () => false,
      )
  }

  #bare(scenario: Scenario): Setup {
    const { target, storage, coverage, signal } = this
    return {
      target,
      storage,
      scenario,
      steps: scenario.steps,
      sessions: sessionsOf(scenario, target.traits),
      itemGrant: grantOf(scenario, MAIN),
      plans: plansOf(scenario),
      canPause: target.traits.leaseMs !== undefined && !scenario.item,
      compacts: target.traits.compacts === true,
      delegates: scenario.steps.some((step) => 'plan' in step && step.plan?.includes('delegate')),
      maxMoves: maxMovesFor(scenario, target),
      controls: undefined,
      coverage,
      signal,
    }
  }
}
