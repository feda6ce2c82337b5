import type { Gates, Host, Port } from '../../model/contract.ts'
import { TargetError } from '../../model/errors.ts'
import type { EngineLine, HostLine, Start } from '../../model/lines.ts'
import type { Ask, Command } from '../../model/protocol.ts'
import { ITEM_SESSION } from '../simulation/platform.ts'
import { Child, type Launch } from './child.ts'

/** How long a call may go unanswered while its session waits at a gate. Some runtimes answer only at a turn's end. */
const RECEIPT_GRACE_MS = 1500

export interface ProcessOptions {
  /** The target as the user named it, for messages. */
  id: string
  doctorCommand: string
  timeoutMs: number
  lockstep: boolean
}

export function targetFailure({ id, doctorCommand }: ProcessOptions, what: string, output = ''): TargetError {
  const tail = output ? `\nIts last output:\n${output}` : ''
  return new TargetError(`target "${id}" ${what.replace(/\.$/, '')}. Run "${doctorCommand}".${tail}`)
}

/** One life of a target in another process. */
export class ProcessHost implements Host {
  /** Resolves when the process is gone. */
  readonly gone: Promise<void>
  failure: TargetError | undefined
  readonly #port: Port
  readonly #options: ProcessOptions
  readonly #sessions = new Set<string>()
  readonly #calls = new Map<string, { since: number; input: string }>()
  readonly #committing = new Set<number>()
  /** The sessions of the latest round of `settle` lines that have yet to answer, by the lines' ids. */
  readonly #unsettled = new Map<number, string>()
  #child: Child | undefined
  #early: EngineLine[] = []
  #isKilled = false
  #settles = 0
  #wake: () => void = () => {}

  /** `after` is when the hosts that were killed before are gone, so that no two lives share the data. */
  constructor(launch: Launch, start: Start, port: Port, options: ProcessOptions, after: Promise<unknown>) {
    this.#port = port
    this.#options = options
    this.#send(start)
    this.gone = after.then(async () => {
      if (this.#isKilled) return
      const child = new Child(
        launch,
        (line) => this.#take(line),
        (what) => this.fail(what),
      )
      this.#child = child
      for (const line of this.#early.splice(0)) child.send(line)
      if (!(await child.gone)) this.fail('was gone before the kill could land')
    })
  }

  get isCommitting(): boolean {
    return this.#committing.size > 0
  }

  get isKilled(): boolean {
    return this.#isKilled
  }

  command(command: Command): void {
    if (command.type === 'open') this.#sessions.add(command.session)
    if (command.type === 'run') this.#sessions.add(ITEM_SESSION)
    if (command.type === 'send') this.#calls.set(command.call, { since: performance.now(), input: command.input.id })
    this.#send(command)
  }

  kill(): void {
    this.#isKilled = true
    this.#child?.kill()
    this.#wake()
  }

  fail(what: string): void {
    this.failure ??= targetFailure(this.#options, what, this.#child?.lastOutput)
    this.kill()
  }

  /** Passes on an ask that came over HTTP. */
  relay: Port['ask'] = (ask, then) => {
    this.#port.ask(ask, then)
    this.#wake()
  }

  async quiet(gates: Gates): Promise<void> {
    this.#unsettled.clear()
    for (const session of this.#sessions) {
      this.#unsettled.set(++this.#settles, session)
      this.#send({ type: 'settle', id: this.#settles, session })
    }
    const deadline = performance.now() + this.#options.timeoutMs
    while (!this.#isKilled && !gates.stopsHost()) {
      const now = performance.now()
      const graceEnds = Math.max(0, ...[...this.#calls.values()].map(({ since }) => since + RECEIPT_GRACE_MS))
      const isWaiting =
        !this.#options.lockstep &&
        (now >= graceEnds || gates.holdsWrite()) &&
        [...this.#unsettled.values()].every(gates.blocks)
      if (!this.isCommitting && (this.#unsettled.size === 0 || isWaiting)) break
      if (now >= deadline) this.fail(`did not ${this.#owed()} within ${this.#options.timeoutMs / 1000} s`)
      else await this.#news(Math.min(deadline, graceEnds > now ? graceEnds : deadline) - now)
    }
    if (this.failure) throw this.failure
  }

  #owed(): string {
    const [call] = this.#calls.values()
    if (this.isCommitting) return 'report the end of a write'
    return call ? `answer the call that sent ${call.input}` : 'come to rest, or ask the model or a tool,'
  }

  #news(ms: number): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, ms + 1)
      this.#wake = () => {
        clearTimeout(timer)
        resolve()
      }
    })
  }

  #send(line: EngineLine, isBlocking?: boolean): void {
    const timed = { ...line, now: this.#port.now() }
    if (this.#child) this.#child.send(timed, isBlocking)
    else this.#early.push(timed)
  }

  #take(line: HostLine): void {
    if (line.type === 'settled') this.#unsettled.delete(line.id)
    else if (line.type === 'broke') this.fail(`failed: ${line.message}`)
    else if (line.type === 'description') this.fail('described itself without being asked')
    else if ('id' in line) this.#ask(line, line.id, line.blocking)
    else if ('call' in line && !this.#calls.delete(line.call))
      this.fail(`answered the call ${line.call}, which is not open`)
    else this.#port.tell(line)
    this.#wake()
  }

  #ask(ask: Ask, id: number, isBlocking: boolean | undefined): void {
    if (ask.type === 'written' && !this.#committing.delete(ask.write)) {
      this.fail(`reported the end of write ${ask.write}, which it was not told to make`)
      return
    }
    const answer = (answer: Extract<EngineLine, { type: 'answer' }>['answer']): void => {
      if (ask.type === 'write' && answer !== 'fail') this.#committing.add(ask.write)
      this.#send({ type: 'answer', id, answer }, isBlocking)
    }
    this.#port.ask(ask, answer, isBlocking)
  }
}
