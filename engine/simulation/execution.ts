import type { Fault } from '../../model/faults.ts'
import type { History, HistoryEvent } from '../../model/history.ts'
import type { Scenario } from '../../model/scenario.ts'
import { View } from '../../properties/support/view.ts'
import type { Setup } from './setup.ts'

/** A crash inside a shown write, after its first change, leaves it unknown whether that write is committed. */
function isInDoubt(events: readonly HistoryEvent[]): boolean {
  const begun = new Set<string>()
  return events.some((event) => {
    if (event.type === 'write' && event.append !== undefined) begun.add(event.append)
    else if (event.type === 'commit' || event.type === 'fail') begun.delete(event.append)
    return event.type === 'crash' && begun.size > 0
  })
}

/** A scenario that has been run to its end. */
export class Execution {
  readonly setup: Setup
  readonly events: readonly HistoryEvent[]
  readonly landed: readonly Fault[]
  /** The faults that found no place to land. */
  readonly waiting: readonly Fault[]
  #view: View | undefined

  constructor(setup: Setup, events: readonly HistoryEvent[], landed: readonly Fault[], waiting: readonly Fault[]) {
    this.setup = setup
    this.events = events
    this.landed = landed
    this.waiting = waiting
  }

  get history(): History {
    const { target, controls } = this.setup
    const { events } = this
    const { traits } = target
    if (target.crashes === 'simulated' || !isInDoubt(events)) return { version: 1, traits, controls, events }
    const shows = traits.shows.filter((evidence) => evidence !== 'store')
    return { version: 1, traits: { ...traits, shows }, controls, events }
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
