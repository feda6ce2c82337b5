import type { Site } from '../../model/contract.ts'
import type { Fault } from '../../model/faults.ts'
import type { History, HistoryEvent } from '../../model/history.ts'
import type { Scenario } from '../../model/scenario.ts'
import { View } from '../../properties/support/view.ts'
import { withDoubtsSettled } from './doubts.ts'
import type { Setup } from './setup.ts'

/** A scenario that has been run to its end. */
export class Execution {
  readonly setup: Setup
  readonly events: readonly HistoryEvent[]
  readonly landed: readonly Fault[]
  /** The faults that found no place to land. */
  readonly waiting: readonly Fault[]
  /** One of its hosts ran in a process that had an earlier life. */
  isReused = false
  wouldReject: History['wouldReject']
  evidence: Site['evidence']
  #view: View | undefined

  constructor(setup: Setup, events: readonly HistoryEvent[], landed: readonly Fault[], waiting: readonly Fault[]) {
    this.setup = setup
    const { crashes, traits } = setup.target
    this.events = crashes === 'sigkill' && traits.shows.includes('store') ? withDoubtsSettled(events) : events
    this.landed = landed
    this.waiting = waiting
  }

  get history(): History {
    const { target, controls } = this.setup
    return { version: 1, traits: target.traits, controls, wouldReject: this.wouldReject, events: this.events }
  }

  get view(): View {
    this.#view ??= new View(this.history)
    return this.#view
  }

  /** The scenario with the faults that landed, each by its name. */
  get scenarioAsRun(): Scenario {
    const { faults: _, ...scenario } = this.setup.scenario
    return this.landed.length > 0 ? { ...scenario, faults: [...this.landed] } : scenario
  }
}
