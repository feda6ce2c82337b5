import type { Site } from '../../model/contract.ts'
import type { Fault } from '../../model/faults.ts'
import type { EventOf, HistoryEvent } from '../../model/history.ts'
import type { PersistentList } from '../../model/persistent-list.ts'
import type { SendStep } from '../../model/scenario.ts'
import type { Client } from './client.ts'
import type { FaultPlan, Point } from './faults.ts'
import type { Platform } from './platform.ts'
import type { Setup } from './setup.ts'

export interface Progress {
  now: number
  hosts: number
  steps: number
  calls: number
  poisonings: readonly string[]
  /** What the model's provider keeps. */
  stored: PersistentList<[key: string, value: unknown]>
}

/** The world, as its own parts see it: links, gates and the final phase. */
export interface Surroundings {
  readonly setup: Setup
  readonly site: Site
  readonly events: readonly HistoryEvent[]
  readonly client: Client
  readonly faults: FaultPlan
  readonly platform: Platform | undefined
  readonly progress: Progress
  /** Counts the engine's moves. Those in one tick are one. */
  readonly moveNumber: number
  record(event: HistoryEvent): void
  reach(point: Point): Fault | undefined
  crash(cause: EventOf<'crash'>['cause']): void
  poison(input: string): void
  giveUp(cause: EventOf<'restless'>['cause'], why: string): false
  send(step: SendStep): void
}
