import type { Chart } from './chart.ts'
import type { InputChart } from './charts/input.ts'
import type { SessionChart } from './charts/session.ts'
import type { DatabaseFault, PowerLoss } from './faults.ts'
import type { FileChange, Unsynced } from './history.ts'
import type { PermissionsKit } from './permissions-kit.ts'
import type { Answers, Ask, Command, Tell } from './protocol.ts'
import type { RunnerKit } from './runner-kit.ts'
import type { Traits } from './vocabulary.ts'

/** The world, as one host sees it. A host has no other clock, model or tools. */
export interface Port {
  now(): number
  tell(message: Tell): void
  /** A blocking ask stops the whole host, so it is answered before anything else happens. */
  ask<A extends Ask>(ask: A, then: (answer: Answers[A['type']]) => void, isBlocking?: boolean): void
  /** For a host that the charts drive: the transitions that it has just taken, and whose chart they are in. */
  took(transitions: readonly string[], inputId?: string): void
  /** For a host that is traced: it has changed a file, or committed to a service. */
  changed?(change: TracedChange): void
  synced?(file: string): void
  /** For a host that reaches the model over HTTP. */
  readonly stored?: ProviderStore
}

/** What a model's provider keeps on its servers. It outlives a crash, and is a part of each crash image. */
export interface ProviderStore {
  get(key: string): unknown
  set(key: string, value: unknown): void
}

/** What makes one write fail: a limit on the size of files, or a fault for the `nth` request with this text in its move. */
export type Obstacle = { fullAt: number } | { request: string; nth: number; file: string }

export interface TracedChange {
  change: FileChange
  /** The shown write that it is a part of. */
  write: number | undefined
  obstacle: Obstacle | undefined
  /** The data with half of this write, if it can be torn. */
  torn: (() => Snapshot) | undefined
  /** Until this is called, the site is captured as it was before the change. */
  apply(): void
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
  /** For a host in lockstep that works between two lines: resolves when it has done so. */
  idle?(): Promise<void>
  /** For a host that works by itself: stops it at once. */
  kill?(): void
  /** For a process: sends it SIGTERM. The next `quiet` waits for its end, within a bound. */
  terminate?(): void
  /** For a process: the next `quiet` waits until it has stopped working. */
  awaitStillness?(): void
  /** True while the host may be in the middle of a commit, so that only a trace could say what a crash left. */
  isCommitting?: boolean
}

/** A site's data at one moment. */
export interface Snapshot {
  /** Where it must be restored, if that matters. Only one site can be open there at a time. */
  place?: string
  /** The memory that it takes, with the earlier snapshots of its site. */
  bytes?: number
}

export interface PowerImage {
  /** The very same snapshot for the same data. */
  snapshot: Snapshot
  unsynced(): Unsynced[]
}

/** What outlives a host: a folder, or a disk in memory. */
export interface Site {
  start(port: Port): Host
  /** The very same snapshot for as long as nothing changes. Without it, a sweep runs each scenario again for each point. */
  capture?: (() => Snapshot) | undefined
  /** Once it is disposed of: whether the two are the same in all that its hosts have read. */
  findsAlike?(a: Snapshot, b: Snapshot): boolean
  /** Makes the next host find this, whatever the last ones went on to write. */
  rollBack?(to: Snapshot): void
  /** The hosts are quiet, and the engine is about to move. */
  beginMove?(): void
  /** It holds for that move. */
  obstruct?(obstacle: Obstacle, fault: 'fail' | DatabaseFault): void
  /** Before its first host starts: syncs are to take long, until the site is rolled back. */
  slowSyncs?(): void
  /** What such a loss would leave now. It is left out where syncs cannot be seen. */
  afterPowerLoss?: ((loss: PowerLoss) => PowerImage) | undefined
  /** One of its hosts ran in a process that had an earlier life. */
  readonly isReused?: boolean
  /** What its hosts did that the trace does not account for. */
  readonly untraced?: string | undefined
  /** What its processes have printed, asked and written, if it keeps that. */
  readonly evidence?: { saveIn(folder: string): Promise<void> } | undefined
  /** Resolves when no host is left and the site is removed. */
  dispose?(): Promise<void>
}

export interface Storage {
  /** A new site, which is empty or holds a snapshot. */
  site(from?: Snapshot): Site
  /** Of several places with work to do, the warmest is served first. At 0, a process would have to start. */
  warmth?(place: string): number
  wasReused?(): boolean
}

/** Storage whose sites share processes. */
export interface Pool extends Storage {
  /** What has shown that a used process is not like a new one. */
  doubt(): string | undefined
  wasReused(): boolean
  dispose(): Promise<void>
}

/** One process of a run is to wait for a debugger. */
export interface Inspect {
  /** The first is 1. */
  process: number
  /** On this machine's loopback. */
  port: number
  /** Gets each line that the process prints. */
  onOutput(line: string): void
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
  /** Left out if the other charts recover a turn in a way of their own. */
  permissions?: PermissionsKit | undefined
  runner?: RunnerKit
}

export interface Target extends Storage {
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
  /** For a real process: other ways to run it than traced, in a new process for each life. */
  process?: {
    /** Why it cannot be traced here, if it cannot. */
    noTracer: string | undefined
    untraced: Storage
    /** By name: the versions of the packages that its adapter has asked for. */
    packages: Readonly<Record<string, string>>
    keepingEvidence(isTraced: boolean, inspect?: Inspect): Storage
    /** Only if a process can have several lives. */
    pool?: ((workers: number) => Pool) | undefined
  }
  /** A runner of ours to put in front of each host, in scenarios on a work item. */
  runner?(port: Port, startAgent: (port: Port) => Host): Host
  /** Only for a target whose admission logic is all in its charts, with the reference's actions and guards. */
  provable?: Provable | undefined
}
