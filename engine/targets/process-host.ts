import { setTimeout as sleep } from 'node:timers/promises'
import type { Gates, Host, Port, ProviderStore } from '../../model/contract.ts'
import type { TargetError } from '../../model/errors.ts'
import type { EngineLine, HostLine } from '../../model/lines.ts'
import type { Ask, Command } from '../../model/protocol.ts'
import { ITEM_SESSION } from '../simulation/platform.ts'
import type { TreeChange } from '../storage/file-system.ts'
import { limitFiles } from '../storage/full-disk.ts'
import { MAX_CHANGES, MAX_TRACE_BYTES, type Recorder } from '../storage/recorder.ts'
import type { Child, Listener } from './child.ts'
import { type Cause, hostFailure, type Naming, targetFailure } from './failures.ts'
import { Inbox } from './inbox.ts'
import type { Caller } from './loopback/server.ts'
import { type Mask, maskedIn } from './secrets.ts'

/** How long a call may go unanswered while its session waits at a gate. Some runtimes answer only at a turn's end. */
const RECEIPT_GRACE_MS = 1500
/** How long the disk stays full for a host that goes on trying. */
const FULL_DISK_MS = 1500
/** A request that the trace shows, and that has not arrived after this much silence, was given up. */
const ARRIVAL_MS = 3000
/** How often the trace of a silent host is read. */
const TRACE_POLL_MS = 250

/** How long a commit's answer is kept back from a host that stays at work. */
const PAUSE_MS = 1000
/** How long it is kept back for the engine to decide on a kill. */
const KILL_MS = 100
/** How long a host has between SIGTERM and SIGKILL. */
const SHUT_DOWN_MS = 2000

export interface ProcessOptions extends Naming {
  timeoutMs: number
  lockstep: boolean
  mask: Mask
}

/** What a host needs of its site. */
export interface Home {
  folder: string
  /** `write` is the shown write that the change is a part of. */
  onChange(change: TreeChange, write: number | undefined): void
  /** The host is dead to the engine. If it is quiet, its process does no more unless the engine answers it. */
  onEnd(isQuiet: boolean): void
}

/** One life of a target in another process. */
export class ProcessHost implements Host, Listener, Caller {
  /** A failure that `quiet` has not thrown yet. */
  failure: TargetError | undefined
  readonly #port: Port
  readonly #options: ProcessOptions
  readonly #home: Home
  readonly #inbox = new Inbox((change) => this.#changed(change))
  readonly #sessions = new Set<string>()
  readonly #calls = new Map<string, { since: number; input: string }>()
  /** The shown writes that are under way, and whether each is to be whole. */
  readonly #committing = new Map<number, boolean>()
  /** The sessions of the latest round of `settle` lines that have yet to answer, by the lines' ids. */
  readonly #unsettled = new Map<number, string>()
  readonly #early: EngineLine[] = []
  #child: Child | undefined
  #recorder: Recorder | undefined
  #state: 'busy' | 'quiet' | 'failed' | 'ended' = 'busy'
  /** Its whole process waits for an answer. */
  #isBlocked = false
  /** An ask waits in the inbox that may be the reason why a call has no answer. */
  #isUrgent = false
  #fullSince: number | undefined
  #settles = 0
  #shutDown: Promise<unknown> | undefined
  #isStillnessDue = false
  #wake: () => void = () => {}

  constructor(port: Port, options: ProcessOptions, home: Home) {
    this.#port = port
    this.#options = options
    this.#home = home
  }

  get isCommitting(): boolean {
    return this.#committing.size > 0
  }

  /** The shown write that a change is now a part of. */
  get #wholeWrite(): number | undefined {
    return [...this.#committing].find(([, isWhole]) => isWhole)?.[0]
  }

  get #isOver(): boolean {
    return this.#state === 'failed' || this.#state === 'ended'
  }

  /** Commands wait until the site has a process for this life. */
  attach(child: Child, recorder: Recorder | undefined): void {
    this.#child = child
    this.#recorder = recorder
    for (const line of this.#early.splice(0)) child.send(line)
  }

  command(command: Command): void {
    if (command.type === 'open') this.#sessions.add(command.session)
    if (command.type === 'run') this.#sessions.add(ITEM_SESSION)
    if (command.type === 'send') this.#calls.set(command.call, { since: performance.now(), input: command.input.id })
    this.#send(command)
  }

  kill(): void {
    if (this.#isOver) return
    this.#end('ended', this.#state === 'quiet' && !this.#shutDown && !this.#isBlocked && this.#fullSince === undefined)
  }

  terminate(): void {
    this.#shutDown = this.#child?.terminate(SHUT_DOWN_MS)
  }

  awaitStillness(): void {
    this.#isStillnessDue = true
  }

  /** Until the host is next quiet, no file can grow past this byte. */
  fillDisk(bytes: number): void {
    this.#fullSince = Number.POSITIVE_INFINITY
    limitFiles(this.#child?.trace?.livePids ?? [], bytes)
  }

  /**
   * A service has committed, and keeps its answer back. What the host says before it gets that cannot rest on the commit,
   * so a receipt that does not wait is given time to come first.
   */
  async committed(deliver: (write: number | undefined) => void): Promise<void> {
    if (this.#calls.size > 0 && !this.#options.lockstep) await this.#child?.pause(PAUSE_MS)
    if (this.#isOver) return
    this.#readTrace(performance.now())
    const delivered = new Promise<void>((resolve) =>
      this.#inbox.add([{ type: 'commit', pid: 0, deliver: () => resolve(deliver(this.#wholeWrite)) }]),
    )
    this.#isUrgent ||= !this.#recorder
    this.#wake()
    // With no images, a crash here is a real kill, which should fall before the answer.
    if (!this.#recorder) await Promise.race([delivered, sleep(KILL_MS)])
  }

  fail(said: string, cause?: Cause): void {
    if (this.#state === 'failed' || (this.#shutDown && cause)) return
    const what = this.#options.mask(said)
    const output = this.#child?.lastOutput ?? ''
    this.failure = cause
      ? hostFailure(this.#options, what, output, this.#home.folder, cause)
      : targetFailure(this.#options, what, output)
    this.#end('failed', false)
  }

  get stored(): ProviderStore {
    return this.#port.stored as ProviderStore
  }

  arrive(deliver?: (ask: Port['ask']) => void, isUrgent = false): void {
    const ask: Port['ask'] = (asked, then) => this.#passOn(maskedIn(asked, this.#options.mask), then as never, false)
    this.#isUrgent ||= isUrgent && deliver !== undefined
    this.#inbox.arrive('request', deliver && (() => deliver(ask)))
    this.#wake()
  }

  hear(line: HostLine | undefined): void {
    this.#inbox.arrive('line', line && this.#take(line), line?.type === 'receipt')
    this.#wake()
  }

  async quiet(gates: Gates): Promise<void> {
    if (this.#shutDown) return this.#hearOut(this.#shutDown)
    if (this.#isStillnessDue) await this.#child?.stillness(this.#options.timeoutMs)
    this.#isStillnessDue = false
    this.#unsettled.clear()
    for (const session of this.#sessions) {
      this.#unsettled.set(++this.#settles, session)
      this.#send({ type: 'settle', id: this.#settles, session })
    }
    const deadline = performance.now() + this.#options.timeoutMs
    for (let silentMs = 0; !this.#isOver; ) {
      const now = performance.now()
      this.#readTrace(now)
      const graceEnds = Math.max(0, ...[...this.#calls.values()].map(({ since }) => since + RECEIPT_GRACE_MS))
      const isSettled = this.#unsettled.size === 0
      // A receipt that is on its way may belong before what the inbox holds.
      const isDue = isSettled || now >= graceEnds || this.#isUrgent || gates.holdsWrite()
      const isDrained = isDue && this.#inbox.drain(silentMs >= ARRIVAL_MS)
      if (isDrained) this.#isUrgent = false
      const isWaiting = !this.#options.lockstep && [...this.#unsettled.values()].every(gates.blocks)
      if (this.#isOver || gates.stopsHost() || (isDrained && !this.isCommitting && (isSettled || isWaiting))) break
      if (now >= deadline)
        this.fail(
          `did not ${this.#owed()} within ${this.#options.timeoutMs / 1000} s`,
          this.#calls.size > 0 ? 'unanswered' : 'hung',
        )
      else silentMs = (await this.#news()) ? 0 : silentMs + TRACE_POLL_MS
    }
    this.#finishMove()
  }

  async #hearOut(shutDown: Promise<unknown>): Promise<void> {
    await shutDown
    this.#readTrace(0)
    this.#inbox.drain(true)
    this.#finishMove()
  }

  /** What a host did before it died still counts, and so does a write that failed just before there was room again. */
  #finishMove(): void {
    const wasFull = this.#fullSince !== undefined
    if (wasFull) this.#makeRoom()
    if (wasFull || this.failure) {
      this.#readTrace(0)
      this.#inbox.drain(this.failure !== undefined)
    }
    const { failure } = this
    this.failure = undefined
    if (failure) throw failure
    // With no session to ask about, it may not even have started.
    if (!this.#isOver && this.#sessions.size > 0) this.#state = 'quiet'
  }

  #readTrace(now: number): void {
    const actions = this.#recorder?.read() ?? []
    this.#inbox.add(actions)
    if (this.#recorder?.isFlooded)
      this.fail(`flooded its files with more than ${MAX_CHANGES} changes or ${MAX_TRACE_BYTES / 2 ** 22} MiB`)
    if (this.#fullSince === undefined) return
    if (actions.some((action) => action.type === 'change' && action.change.failed))
      this.#fullSince = Math.min(this.#fullSince, now)
    if (now > this.#fullSince + FULL_DISK_MS) this.#makeRoom()
  }

  #makeRoom(): void {
    this.#fullSince = undefined
    if (!this.#isOver) limitFiles(this.#child?.trace?.livePids ?? [], undefined)
  }

  #changed(change: TreeChange): void {
    this.#home.onChange(change, this.#wholeWrite)
  }

  #end(state: 'failed' | 'ended', isQuiet: boolean): void {
    const wasOver = this.#isOver
    this.#state = state
    if (!wasOver) this.#home.onEnd(isQuiet)
    this.#wake()
  }

  #owed(): string {
    const [call] = this.#calls.values()
    if (this.isCommitting) return 'report the end of a write'
    return call ? `answer the call that sent ${call.input}` : 'come to rest, or ask the model or a tool,'
  }

  /** Resolves with false if there is none for a while. */
  #news(): Promise<boolean> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, TRACE_POLL_MS, false)
      this.#wake = () => {
        clearTimeout(timer)
        resolve(true)
      }
    })
  }

  #send(line: EngineLine, isBlocking?: boolean): void {
    if (this.#isOver) return
    this.#state = 'busy'
    const timed = { ...line, now: this.#port.now() }
    if (this.#child) this.#child.send(timed, isBlocking)
    else this.#early.push(timed)
  }

  /** Does at once what the line means to this host, and returns what passes it on in its turn. */
  #take(line: HostLine): (() => void) | undefined {
    if (line.type === 'settled') this.#unsettled.delete(line.id)
    else if (line.type === 'broke') this.fail(`failed: ${line.message}`, 'died')
    else if (line.type === 'description') this.fail('described itself without being asked')
    else if ('id' in line) {
      this.#isUrgent ||= line.blocking === true || line.type === 'write' || line.type === 'written'
      return () => this.#ask(line, line.id, line.blocking)
    } else if ('call' in line && !this.#calls.delete(line.call))
      this.fail(`answered the call ${line.call}, which is not open`)
    else return () => this.#port.tell(line)
    return undefined
  }

  #ask(ask: Ask, id: number, isBlocking: boolean | undefined): void {
    if (ask.type === 'written' && !this.#committing.delete(ask.write)) {
      this.fail(`reported the end of write ${ask.write}, which it was not told to make`)
      return
    }
    const answer = (answer: Extract<EngineLine, { type: 'answer' }>['answer']): void => {
      if (ask.type === 'write' && answer !== 'fail') this.#committing.set(ask.write, answer === 'commit')
      this.#send({ type: 'answer', id, answer }, isBlocking)
    }
    this.#passOn(ask, answer, isBlocking)
  }

  #passOn(ask: Ask, then: (answer: never) => void, isBlocking: boolean | undefined): void {
    this.#isBlocked ||= isBlocking === true
    const answered = (answer: unknown): void => {
      if (isBlocking) this.#isBlocked = false
      if (!this.#isOver) this.#state = 'busy'
      then(answer as never)
    }
    this.#port.ask(ask, answered, isBlocking)
  }
}
