import type { Gates, Target } from '../../model/contract.ts'
import { interrupted, messageOf, TargetError } from '../../model/errors.ts'
import type { Control } from '../../model/history.ts'
import type { Scenario } from '../../model/scenario.ts'
import { fitTo } from '../../scenarios/fit.ts'
import { grantOf, MAIN, plansOf, sessionsOf } from './client.ts'
import { CONTROL_STEPS, controlOf } from './control.ts'
import type { Execution } from './execution.ts'
import { isAppend } from './moments.ts'
import { ITEM_SESSION } from './platform.ts'
import type { Setup } from './setup.ts'
import { World } from './world.ts'

const MIN_MOVES = 2000
const MOVES_A_TASK = 50

/** All steps may be sent at once, so all of their work may fall after the last. */
function maxMovesFor({ steps }: Scenario): number {
  const tasks = steps.reduce((sum, step) => sum + 1 + ('plan' in step ? (step.plan?.length ?? 0) : 0), 0)
  return Math.max(MIN_MOVES, tasks * MOVES_A_TASK)
}

/** Between two moves, a host that works by itself is given time to do so. */
async function runInRealTime(world: World): Promise<void> {
  const { signal } = world.setup
  const gates: Gates = {
    blocks: (session) => world.gates.some((gate) => gate.session === session || session === ITEM_SESSION),
    holdsWrite: () => world.gates.some(isAppend),
    stopsHost: () => world.gates.some(({ isInstant }) => isInstant),
  }
  const stop = (): void => world.crash('restart')
  signal?.addEventListener('abort', stop)
  try {
    while (!signal?.aborted && world.move()) {
      for (const { host, state } of world.isHurried ? [] : world.links) if (state === 'live') await host.quiet?.(gates)
    }
    if (signal?.aborted) throw interrupted()
  } finally {
    signal?.removeEventListener('abort', stop)
    await world.site.close?.()
  }
}

/** Runs a world to its end. Whatever the target throws is its failure, and no finding. */
export async function runToEnd(world: World): Promise<void> {
  const { id, crashes } = world.setup.target
  try {
    if (crashes === 'sigkill') await runInRealTime(world)
    else while (world.move());
  } catch (error) {
    throw error instanceof TargetError
      ? error
      : new TargetError(`target "${id}" threw: ${messageOf(error)}`, { cause: error })
  }
}

/** One target, ready for scenarios. */
export class Executor {
  readonly target: Target
  readonly coverage: Set<readonly string[]> = new Set()
  readonly #controls = new Map<boolean, Promise<Control>>()

  readonly #signal: AbortSignal | undefined

  constructor(target: Target, signal?: AbortSignal) {
    this.#signal = signal
    this.target = target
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
      setup.controls = { ...setup.controls, [session]: await this.#control(wanted.narrow?.includes(session) ?? false) }
    }
    return setup
  }

  async run(scenario: Scenario): Promise<Execution> {
    const setup = await this.prepare(scenario)
    const world = new World(setup, setup.scenario.faults ?? [])
    await runToEnd(world)
    return world.execution
  }

  #bare(scenario: Scenario): Setup {
    const { target, coverage } = this
    return {
      target,
      scenario,
      steps: scenario.steps,
      sessions: sessionsOf(scenario),
      itemGrant: grantOf(scenario, MAIN),
      plans: plansOf(scenario),
      canPause: target.traits.leaseMs !== undefined && !scenario.item,
      maxMoves: maxMovesFor(scenario),
      controls: undefined,
      coverage,
      signal: this.#signal,
    }
  }

  #control(isNarrow: boolean): Promise<Control> {
    let control = this.#controls.get(isNarrow)
    if (!control) {
      const setup = this.#bare({ steps: CONTROL_STEPS, narrow: isNarrow ? [MAIN] : [], calm: false })
      const world = new World({ ...setup, coverage: new Set() }, [])
      control = runToEnd(world).then(() => controlOf(world.events, grantOf(setup.scenario, MAIN)))
      this.#controls.set(isNarrow, control)
    }
    return control
  }
}
