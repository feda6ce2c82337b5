import { randomBytes } from 'node:crypto'
import type { Obstacle } from '../../model/contract.ts'
import type { DatabaseFault } from '../../model/faults.ts'
import type { FileChange, Unsynced } from '../../model/history.ts'
import type { Start } from '../../model/lines.ts'

/** What our names on a server begin with. No two checks share one. */
export const newPrefix = (): string => `steerproof_${randomBytes(6).toString('hex')}_`

/** All that a service holds for one site, at one moment. It is the very same object until that changes. */
export interface State {
  /** Equal for equal contents. */
  readonly digest: string
  readonly bytes: number
  /** For a counterexample's evidence. */
  asFile(): [name: string, text: string]
  /** Left out if it is not known when the service syncs. */
  afterPowerLoss?(): { state: State; unsynced: Unsynced[] }
}

export interface Commit {
  change: FileChange
  state: State
  obstacle?: Obstacle | undefined
}

/** The life whose requests are passed on. */
export interface Observer {
  /** The service's answer is kept back until this resolves. */
  committed(commit: Commit): Promise<void>
  /** Its state can no longer be captured, for this reason. */
  lostTrack(why: string): void
}

/** One life's way to a service. */
export interface Access {
  /** What the life is told. */
  given: Pick<Start, 'postgresUrl' | 'services'>
  /** From this call on, nothing passes. It resolves when the service has let go of all that the life held. */
  cut(): Promise<void>
}

/** A service's share of one site. */
export interface Store {
  /** With no state, it is made empty. */
  restore(state: State | undefined): Promise<State>
  capture(): Promise<State>
  admit(observer: Observer): Promise<Access>
  beginMove?(): void
  obstruct?(obstacle: Obstacle, fault: DatabaseFault): void
  close(): Promise<void>
}

/** Something outside its files in which a target keeps state. */
export interface Service {
  knowsSyncs: boolean
  storeAt(place: string): Store
}
