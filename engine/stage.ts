import type { Gates, Target } from '../model/contract.ts'
import { interrupted, messageOf, TargetError } from '../model/errors.ts'
import type { Control } from '../model/history.ts'
import type { Scenario, Step } from '../model/scenario.ts'
import type { Grant } from '../model/vocabulary.ts'
import { fitTo } from '../scenarios/fit.ts'
import { grantOf, MAIN, sessionsOf } from './client.ts'
import { ITEM_SESSION } from './platform.ts'
import { World } from './world.ts'

/** What all plays of one scenario on one target share. */
export interface Stage {
  target: Target
  scenario: Scenario
  steps: readonly Step[]
  sessions: ReadonlyMap<string, Grant>
  /** What each run of a work item is granted. */
  itemGrant: Grant
  controls: Record<string, Control> | undefined
  coverage: Set<readonly string[]>
  signal: AbortSignal | undefined
}

/** Plays a world to its end. Whatever the target throws is its failure, and no finding. */
export async function playOut(world: World): Promise<void> {
  const gates: Gates = {
    blocks: (session) => world.gates.some((gate) => gate.session === session || session === ITEM_SESSION),
    holdsWrite: () => world.gates.some(({ kind }) => kind === 'before-commit' || kind === 'after-commit'),
    stopsHost: () => world.gates.some(({ isInstant }) => isInstant),
  }
  const { signal } = world.stage
  const stop = (): void => world.crash('restart')
  if (world.site.close) signal?.addEventListener('abort', stop)
  try {
    while (world.move()) {
      if (world.stage.target.crashes === 'simulated' || world.isHurried) continue
      if (signal?.aborted) throw interrupted()
      for (const { host, state } of world.links) if (state === 'live') await host.quiet?.(gates)
      if (signal?.aborted) throw interrupted()
    }
  } catch (error) {
    if (error instanceof TargetError) throw error
    throw new TargetError(`target "${world.stage.target.id}" threw: ${messageOf(error)}`, { cause: error })
  } finally {
    signal?.removeEventListener('abort', stop)
    await world.site.close?.()
  }
}

const CONTROL_STEPS: Step[] = [
  { do: 'send', id: 'control-1', kind: 'prompt', plan: ['tool'] },
  { do: 'restart' },
  { do: 'send', id: 'control-2', kind: 'prompt', plan: ['tool'] },
]

/** One target, ready for scenarios. */
export class Theatre {
  readonly target: Target
  readonly coverage: Set<readonly string[]> = new Set()
  readonly #controls = new Map<boolean, Promise<Control>>()

  readonly #signal: AbortSignal | undefined

  constructor(target: Target, signal?: AbortSignal) {
    this.#signal = signal
    this.target = target
  }

  /** Leaves out what the target cannot take. */
  async stage(wanted: Scenario): Promise<Stage> {
    const stage = this.#bare(fitTo(wanted, this.target.traits))
    for (const step of stage.steps) {
      if (step.do !== 'send' || step.kind !== 'steer') continue
      const { session = MAIN } = step
      stage.controls = { ...stage.controls, [session]: await this.#control(wanted.narrow?.includes(session) ?? false) }
    }
    return stage
  }

  async play(scenario: Scenario): Promise<World> {
    const stage = await this.stage(scenario)
    const world = new World(stage, stage.scenario.faults ?? [])
    await playOut(world)
    return world
  }

  #bare(scenario: Scenario): Stage {
    const { target, coverage } = this
    return {
      target,
      scenario,
      steps: scenario.steps,
      sessions: sessionsOf(scenario),
      itemGrant: grantOf(scenario, MAIN),
      controls: undefined,
      coverage,
      signal: this.#signal,
    }
  }

  /** An unsteered run with a restart. What the runtime does there by itself is not a steer's doing. */
  #control(isNarrow: boolean): Promise<Control> {
    let control = this.#controls.get(isNarrow)
    if (!control) {
      const stage = this.#bare({ steps: CONTROL_STEPS, narrow: isNarrow ? [MAIN] : [], calm: false })
      const world = new World({ ...stage, coverage: new Set() }, [])
      control = playOut(world).then(() => ({
        requests: distinct(
          world.events.flatMap((event) => {
            if (event.type !== 'request') return []
            const { model, system, tools, messages } = event.request
            return [
              {
                model,
                system,
                tools,
                messages: messages.filter(({ role }) => role === 'system' || role === 'developer'),
              },
            ]
          }),
        ),
        effects: world.events.flatMap((event) => (event.type === 'effect' ? [event.effect] : [])),
      }))
      this.#controls.set(isNarrow, control)
    }
    return control
  }
}

const distinct = <T>(values: T[]): T[] => [...new Map(values.map((value) => [JSON.stringify(value), value])).values()]
