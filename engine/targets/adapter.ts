import type { Host, Port } from '../../model/contract.ts'
import type { Description, Start } from '../../model/lines.ts'
import type { Grant, Input, Interrupt, LogRecord, Outcome, Receipt, ToolCall } from '../../model/vocabulary.ts'
import type { Note, Op, OpAnswer, Run } from '../../model/work-item.ts'

/** Finds packages where the user has installed them. */
export interface Packages {
  /** The folder and version of a package. If it is missing, the error gives the command that installs it. */
  find(name: string): { folder: string; version: string }
  load<T>(specifier: string): Promise<T>
}

/** What the engine gives an adapter for its runtime, from a start to the next crash. */
export interface Context extends Omit<Start, 'type' | 'protocol' | 'postgresUrl' | 'services'> {
  /** For an adapter with `postgres: true`. */
  postgresUrl: string
  /** For one of its `services`: where to connect, and the name under which to keep all state. */
  service(name: string): { url: string; scope: string }
  packages: Packages
  /** The engine's clock, in milliseconds. */
  now(): number
  /** Has a tool's effect, and resolves with its result. It rejects if the engine makes the tool fail. */
  tool(call: ToolCall, where?: { session?: string; scope?: string[]; network?: string[] }): Promise<string>
  /** Shows one write. The engine may crash before or after `commit`, hold it, or make it fail. */
  write<T>(session: string, records: LogRecord[], commit: () => T | Promise<T>): Promise<T>
  /** Shows each `fs.appendFileSync` to a file for which `sessionOf` names a session. These can be torn, too. */
  showAppends(sessionOf: (path: string) => string | undefined): void
  /** Passes on that the runtime has shown its caller the end of an input. */
  ended(session: string, inputId: string, outcome: Outcome, output?: string): void
  /** Passes on that the runtime has shown its caller that an input is in the conversation. */
  delivered(session: string, inputId: string): void
  /** For a runner: turns to the platform. */
  platform(op: Op): Promise<OpAnswer>
  /** For a runner: says what became of updates. */
  note(note: Note): void
  /** Passes on which interrupts are open now. */
  interrupts(session: string, open: Interrupt[]): void
  /** What a client would remember across the runtime's restarts, such as the id that it gave a session. */
  notes: { get(key: string): string | undefined; set(key: string, value: string): void }
  /** The contract itself, for a runtime that is written against it. */
  port: Port
}

/** A runtime from its start to its crash. Each method translates one call, and adds no durability, retry or dedupe. */
export interface Runtime {
  /** Creates the session, or loads it from `dataDir`. */
  open(session: string, grant: Grant): Promise<void> | void
  /** Goes on with unfinished work, if the runtime has a call for that. It must not wait for the work. */
  recover?(session: string): Promise<void> | void
  /** Resolves at the acknowledgement, not at the end of the turn. To reject is to give the sender an error. */
  send(input: Input, via?: 'offer'): Promise<Receipt> | Receipt
  /** Resolves when no turn runs in the session and none is about to start, or when it waits for an interrupt's answer. */
  idle(session: string): Promise<unknown> | undefined
  /** The whole log, if the adapter shows `store`. */
  read?(session: string): Promise<LogRecord[]> | LogRecord[]
  /** Starts a run of a work item, if the adapter shows `platform`. It must not wait for the run. */
  run?(run: Run): Promise<void> | void
  /** The engine's clock has moved, if the traits have `leaseMs`. */
  tick?(): Promise<void> | void
}

/** How to manage a runtime's state on a service. A scope is a name that no other run has, such as for a prefix of keys. */
export interface ServiceHooks<State = unknown> {
  /** Where it listens, with the port. */
  url: string
  setUp?(scope: string): unknown
  /** All state in the scope, as JSON that is equal for equal state. */
  capture(scope: string): Promise<State> | State
  /** The scope has just been set up. */
  restore(scope: string, state: State): unknown
  /** Removes all that is in the scope. */
  tearDown(scope: string): unknown
}

export interface Adapter extends Omit<Description, 'version' | 'packages' | 'services'> {
  /** By name: the services in which the runtime keeps state, other than Postgres. */
  services?: Record<string, ServiceHooks>
  /** The runtime's version, or the packages that it needs; the first one's version is reported. */
  version?: string | { of: string[] }
  /** Set before the runtime is loaded: the switches that keep it off the network. */
  env?: Record<string, string>
  /** `server`: `replay --inspect` is for the Node program that the adapter starts, and not for the adapter. */
  inspects?: 'server'
  start(context: Context): Promise<Runtime | Host> | Runtime | Host
}

export { CLIENT_TOOLS, TOOLS } from '../../model/grants.ts'

export { printed, spawnRuntime } from './programs.ts'

export const defineAdapter = (adapter: Adapter): Adapter => adapter

export const accepted: Receipt = { status: 'accepted' }
export const queued: Receipt = { status: 'queued' }
/** The runtime has answered, and has not said what became of the input. */
export const unknown: Receipt = { status: 'unknown' }
export const rejected = (reason: string): Receipt => ({ status: 'rejected', reason })

/** The parameters of each of the engine's tools. */
export const TOOL_PARAMETERS = { type: 'object', properties: { note: { type: 'string' } }, required: ['note'] }
