import type { Site } from '../../model/contract.ts'
import type { Fault } from '../../model/faults.ts'
import type { EventOf, HistoryEvent } from '../../model/history.ts'
import type { PersistentList } from '../../model/persistent-list.ts'
import type { SendStep } from '../../model/scenario.ts'
import type { ToolCall } from '../../model/vocabulary.ts'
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

/** All that the model has made, to any host. */
export type ToolCalls = PersistentList<{ call: ToolCall; session: string }>

/** The world, as its own parts see it: links, gates and the final phase. */
export interface Surroundings {
  readonly setup: Setup
  readonly site: Site
  /** In an execution that goes on from a crash image, they start at the crash. */
  readonly events: readonly HistoryEvent[]
  toolCalls: ToolCalls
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
