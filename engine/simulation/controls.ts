import type { Control, History, HistoryEvent } from '../../model/history.ts'
import type { Traits } from '../../model/vocabulary.ts'
import { steerIsContent } from '../../properties/steer-is-content.ts'
import { breaksIn } from '../../properties/support/rule.ts'
import { View } from '../../properties/support/view.ts'
import { MAIN } from './client.ts'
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

/** What steered runs are compared with: unsteered ones, for each session and grant. */
export class Controls {
  readonly #setUp: (scenario: Setup['scenario']) => Setup
  readonly #runs = new Map<string, Promise<ControlRun>>()
  readonly #traits: Traits
  /** The causes of breaks that new controls did not explain. */
  readonly #lasting = new Set<string>()
  #renewals = 0

  constructor(traits: Traits, setUp: (scenario: Setup['scenario']) => Setup) {
    this.#traits = traits
    this.#setUp = setUp
  }

  of(isNarrow: boolean, session = MAIN): Promise<ControlRun> {
    return this.#runs.get(`${isNarrow} ${session}`) ?? this.#add(isNarrow, session, 0)
  }

  /** Gives the setup the latest control for each session that it steers. */
  async supply(setup: Setup, sessions: readonly string[]): Promise<void> {
    for (const session of sessions) {
      const { control } = await this.of(isNarrowIn(setup, session), session)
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
      for (const session of sessions) await this.#add(isNarrowIn(setup, session), session, ++this.#renewals)
    }
  }

  #add(isNarrow: boolean, session: string, number: number): Promise<ControlRun> {
    const key = `${isNarrow} ${session}`
    const earlier = this.#runs.get(key)
    const setup = this.#setUp(controlScenario(session, isNarrow, number, this.#traits))
    const world = new World(setup, [])
    const run = runToEnd(world).then(async () => ({
      control: controlOf(world.events, (await earlier)?.control),
      events: world.events,
      untraced: world.site.untraced,
    }))
    this.#runs.set(key, run)
    return run
  }
}

const isNarrowIn = ({ scenario }: Setup, session: string): boolean => scenario.narrow?.includes(session) ?? false
