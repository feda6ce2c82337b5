import type { Chart } from './chart.ts'
import type { InputChart } from './charts/input.ts'
import type { SessionChart } from './charts/session.ts'
import type { Answers, Ask, Command, Tell } from './protocol.ts'
import type { RunnerKit } from './runner-kit.ts'
import type { Traits } from './vocabulary.ts'

/** The world, as one host sees it. A host has no other clock, model or tools. */
export interface Port {
  now(): number
  tell(message: Tell): void
  /** A blocking ask stops the whole host, so it is answered before anything else happens. */
  ask<A extends Ask>(ask: A, then: (answer: Answers[A['type']]) => void, isBlocking?: boolean): void
  /** For a host that the charts drive: the transitions that it has just taken. */
  took(transitions: readonly string[]): void
}

/** What a host is waiting for from the engine. */
export interface Gates {
  blocks(session: string): boolean
  /** An append waits, which is reason enough for a call to have no answer yet. */
  holdsWrite(): boolean
  /** The whole host waits. */
  stopsHost(): boolean
}

/** One life of a runtime, from its start to its crash. */
export interface Host {
  command(command: Command): void
  /** For a host that works by itself: resolves when it can do no more without the engine. */
  quiet?(gates: Gates): Promise<void>
  /** For a host that works by itself: stops it at once. */
  kill?(): void
  /** True while the host may be in the middle of a commit, so that nobody could say what a crash left. */
  isCommitting?: boolean
}

/** What outlives a host: a folder, or a disk in memory. */
export interface Site {
  start(port: Port): Host
  /** An independent copy, for a site that has one. With it, a sweep need not replay the steps before a crash. */
  fork?(): Site
  /** For a site that can be copied: a count that goes up at each change. */
  readonly writes?: number
  /** Resolves when no host is left and the site is removed. */
  close?(): Promise<void>
}

export interface Claim {
  /** A rule's id, a profile, or `all`. */
  rule: string
  /** Where the runtime's docs promise it. */
  source?: string | undefined
}

/** What the exhaustive search takes from a target. */
export interface Provable {
  charts: { inputChart: InputChart; sessionChart: SessionChart }
  runner?: RunnerKit
}

export interface Target {
  id: string
  traits: Traits
  claims: readonly Claim[]
  /** `simulated`: the host's memory is dropped. `sigkill`: its process group is killed. */
  crashes: 'simulated' | 'sigkill'
  runtime: { name: string; version?: string | undefined; configuration?: string | undefined }
  /** The charts that drive it, if any do and it tells which transitions it takes. */
  charts?: readonly Pick<Chart, 'edges' | 'outline'>[] | undefined
  /** A worker thread can load it by its id. */
  isBundled?: boolean
  /** How long a check of a real process searches by default. */
  defaultSeconds?: number | undefined
  /** A runner of ours to put in front of each host, in scenarios on a work item. */
  runner?(port: Port, startAgent: (port: Port) => Host): Host
  /** Only for a target whose admission logic is all in its charts, with the reference's actions and guards. */
  provable?: Provable | undefined
  site(): Site
}
