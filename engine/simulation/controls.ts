import type { Control, History, HistoryEvent } from '../../model/history.ts'
import type { Grant } from '../../model/vocabulary.ts'
import { steerIsContent } from '../../properties/steer-is-content.ts'
import { breaksIn } from '../../properties/support/rule.ts'
import { View } from '../../properties/support/view.ts'
import { controlOf, controlScenario } from './control-run.ts'
import { runToEnd } from './run.ts'
import type { Setup } from './setup.ts'
import { World } from './world.ts'

/** A difference that this many new controls do not explain is no drift. */
const RENEWALS = 3

/** The unsteered runs so far, and what the last has shown of the target's writes. */
export interface ControlRun {
  control: Control
  events: readonly HistoryEvent[]
  untraced: string | undefined
}

const causesIn = (history: History): string[] =>
  breaksIn(steerIsContent.judge(new View(history))).map(({ cause }) => cause)

/** What steered runs are compared with: unsteered ones, for the narrow grant and for the default. */
export class Controls {
  readonly #setUp: (scenario: Setup['scenario']) => Setup
  readonly #runs = new Map<boolean, Promise<ControlRun>>()
  /** The causes of breaks that new controls did not explain. */
  readonly #lasting = new Set<string>()
  #renewals = 0

  constructor(setUp: (scenario: Setup['scenario']) => Setup) {
    this.#setUp = setUp
  }

  of(isNarrow: boolean): Promise<ControlRun> {
    return this.#runs.get(isNarrow) ?? this.#add(isNarrow, 0)
  }

  /** Gives the setup the latest control for each session that it steers. */
  async supply(setup: Setup, sessions: readonly string[]): Promise<void> {
    for (const session of sessions) {
      const { control } = await this.of(isNarrowIn(setup, session))
      setup.controls = { ...setup.controls, [session]: control }
    }
  }

  /**
   * A steered run that differs from its controls gets another, so that it lies between two. Whatever has moved with the
   * clock or by chance then differs between those too.
   */
  async learnDrift(setup: Setup, execution: { history: History }): Promise<void> {
    const sessions = Object.keys(setup.controls ?? {})
    for (let renewals = 0; ; renewals++) {
      await this.supply(setup, sessions)
      const causes = causesIn(execution.history).filter((cause) => !this.#lasting.has(cause))
      if (renewals === RENEWALS) for (const cause of causes) this.#lasting.add(cause)
      if (causes.length === 0 || renewals === RENEWALS) return
      for (const isNarrow of new Set(sessions.map((session) => isNarrowIn(setup, session))))
        await this.#add(isNarrow, ++this.#renewals)
    }
  }

  #add(isNarrow: boolean, number: number): Promise<ControlRun> {
    const earlier = this.#runs.get(isNarrow)
    const setup = this.#setUp(controlScenario(isNarrow, number))
    const world = new World(setup, [])
    const run = runToEnd(world).then(async () => ({
      control: controlOf(world.events, [...setup.sessions.values()][0] as Grant, (await earlier)?.control),
      events: world.events,
      untraced: world.site.untraced,
    }))
    this.#runs.set(isNarrow, run)
    return run
  }
}

const isNarrowIn = ({ scenario }: Setup, session: string): boolean => scenario.narrow?.includes(session) ?? false
