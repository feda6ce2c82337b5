import fc from 'fast-check'
import { type AnyActor, createActor } from 'xstate'
import { referenceTarget } from '../adapters/reference.ts'
import { count, type Stats } from '../engine/results/stats.ts'
import { root } from '../engine/search/branch.ts'
import { Executor } from '../engine/simulation/executor.ts'
import type { Setup } from '../engine/simulation/setup.ts'
import { World } from '../engine/simulation/world.ts'
import { reference } from '../impl/design.ts'
import type { Chart } from '../model/chart.ts'
import type { Fault } from '../model/faults.ts'
import type { Scenario } from '../model/scenario.ts'
import { RULES } from '../properties/index.ts'

/** A chart whose instances are live actors. The runtime asks for `initial` once for each input and each session. */
function live<C>(chart: Chart): C {
  let ran: { type: string; param: unknown }[] = []
  const names = new Set(chart.edges.flatMap(({ actions }) => actions.map((action) => action.replace(/\(.*/, ''))))
  const actions = Object.fromEntries(
    [...names].map((type) => [type, (_: unknown, param: unknown) => void ran.push({ type, param })]),
  )
  let ask: (guard: string) => boolean = () => false
  const guards = Object.fromEntries(chart.edges.flatMap(({ guard }) => (guard ? [[guard, () => ask(guard)]] : [])))
  const machine = chart.machine.provide({ actions, guards })
  const NONE: string[] = []

  class LiveState {
    readonly #actor: AnyActor = createActor(machine).start()

    is(name: string): boolean {
      return this.#actor.getSnapshot()._nodes.some(({ key }: { key: string }) => key === name)
    }

    next(type: string, facts: Record<string, (subject: unknown) => boolean>, subject: unknown): object {
      ran = []
      ask = (guard) => facts[guard]?.(subject) === true
      this.#actor.send({ type })
      return { to: this, actions: ran, transitions: NONE }
    }
  }
  return Object.create(chart, { initial: { get: () => new LiveState() } })
}

/** One execution, with each move of the world as a task of fast-check's scheduler. */
async function execute(
  setup: Setup,
  faults: readonly Fault[],
  scheduler: fc.Scheduler,
  watch: (world: World) => void,
): Promise<World> {
  const world = new World(setup, faults)
  watch(world)
  const move = scheduler.scheduleFunction(async () => world.move())
  await scheduler.waitFor(
    (async () => {
      while (await move());
    })(),
  )
  return world
}

/** The usual way: live actors under `fc.scheduler()`, and a replay from the start for each crash point. */
export async function stockSweep(scenarios: readonly Scenario[], stats: Stats): Promise<void> {
  const charts = {
    inputChart: live<typeof reference.inputChart>(reference.inputChart as unknown as Chart),
    sessionChart: live<typeof reference.sessionChart>(reference.sessionChart as Chart),
  }
  const executor = new Executor(referenceTarget('reference', charts))
  for (const scenario of scenarios) {
    const setup = await executor.prepare(scenario)
    const plans: { faults: readonly Fault[]; added: Fault[]; depth: number }[] = [
      { faults: setup.scenario.faults ?? [], added: [], depth: 0 },
    ]
    for (const plan of plans) {
      const property = fc.asyncProperty(fc.scheduler(), async (scheduler) => {
        const world = await execute(setup, plan.faults, scheduler, (started) => {
          started.onPoint = (point) => {
            const { landed, waiting } = started.faults
            const isDue =
              plan.added.length === 0 ||
              (plan.added.length === 1 && started.isRecovering && landed.length === plan.depth)
            if (!isDue || point.isInstant) return
            const crash = started.faults.name('crash', point)
            plans.push({
              faults: [...landed, crash, ...waiting],
              added: [...plan.added, crash],
              depth: landed.length + 1,
            })
          }
        })
        count(stats, RULES, world.execution, { ...root(setup, { faults: [] }), ...plan })
      })
      await fc.assert(property, { numRuns: 1, seed: 1 })
    }
  }
}
