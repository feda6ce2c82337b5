import type { Host, Port } from '../model/contract.ts'
import type { FaultKind } from '../model/faults.ts'
import type { Answers, Ask, AskOf, Tell } from '../model/protocol.ts'
import { isSameRecord } from '../model/records.ts'
import { namesIn } from '../model/reflection.ts'
import type { Interrupt, LogRecord, ModelRequest } from '../model/vocabulary.ts'
import type { Point } from './faults.ts'
import { cueOf, replyFor } from './script.ts'
import type { World } from './world.ts'

/** An operation of a host that waits for the engine. */
export interface Gate extends Point {
  link: Link
  session: string
  /** No fault can land here: the store has refused the append, and the host has yet to hear. */
  isRefusal?: boolean
  isHeld?: boolean
  pass(fault?: FaultKind): void
}

/** How often the same append fails under the fault `fail`: more than any writer should retry. */
const FAILURES = 8
const UNKNOWN_SESSION = 'unknown'

/** The engine's end of one host's life. It records what the host says, and turns what it asks into gates. */
export class Link implements Port {
  readonly number: number
  readonly host: Host
  /** By session. */
  readonly interrupts: Map<string, readonly Interrupt[]> = new Map()
  /** The calls that have no answer yet, with their inputs' ids. */
  readonly calls: Map<string, string> = new Map()
  state: 'live' | 'paused' | 'dead' = 'live'
  readonly #world: World
  readonly #writes = new Map<number, AskOf<'write'>>()
  readonly #callers = new Map<string, { session: string; input: string | undefined }>()
  #failing: { record: LogRecord | undefined; left: number } | undefined
  #replies = 0

  constructor(world: World, number: number) {
    this.#world = world
    this.number = number
    const startAgent = (port: Port): Host => world.site.start(port)
    this.host = (world.platform && world.stage.target.runner?.(this, startAgent)) || startAgent(this)
  }

  now(): number {
    return this.#world.now
  }

  took(transitions: readonly string[]): void {
    const { coverage } = this.#world.stage
    if (transitions.length > 0) coverage.add(transitions)
  }

  tell(message: Tell): void {
    if (this.state === 'dead') return
    const world = this.#world
    if (message.type === 'interrupts') this.interrupts.set(message.session, message.open)
    else if (message.type === 'log') {
      world.record({ type: 'read', session: message.session, by: message.by, records: message.records })
    } else if (message.type === 'note') world.record({ type: 'item', event: message.note })
    else if (message.type !== 'delivered') world.record(message)
    if (message.type !== 'receipt' && message.type !== 'error') return
    const input = this.calls.get(message.call)
    this.calls.delete(message.call)
    world.reach({ kind: 'receipt', input, isInstant: true })
  }

  ask<A extends Ask>(ask: A, then: (answer: Answers[A['type']]) => void, isInstant?: boolean): void {
    if (this.state === 'dead') return
    const answer = then as (answer: Answers[Ask['type']]) => void
    const gate = this.#gateFor(ask, answer)
    gate.isInstant = isInstant
    this.#world.gates.push(gate)
  }

  stopFailing(): void {
    this.#failing = undefined
  }

  #gateFor(ask: Ask, then: (answer: Answers[Ask['type']]) => void): Gate {
    if (ask.type === 'write') return this.#write(ask, then)
    if (ask.type === 'written') return this.#written(ask, then)
    if (ask.type === 'platform') return this.#platform(ask, then)
    return ask.type === 'model' ? this.#model(ask, then) : this.#tool(ask, then)
  }

  #write(ask: AskOf<'write'>, then: (answer: Answers['write']) => void): Gate {
    const { session, records } = ask
    const world = this.#world
    const append = `${this.number}.${ask.write}`
    this.#writes.set(ask.write, ask)
    world.record({ type: 'append', append, host: this.number, session, records })
    const pass = (fault?: FaultKind): void => {
      if (fault === 'fail') this.#failing = { record: records[0], left: FAILURES }
      const failing = this.#failing
      if (fault === 'fail-once' || (failing && isSameRecord(failing.record, records[0]) && failing.left-- > 0)) {
        world.record({ type: 'fail', append, cause: 'the store fails' })
        then('fail')
      } else if (fault === 'tear') {
        this.#writes.delete(ask.write)
        then('tear')
      } else then('commit')
    }
    return { kind: 'before-commit', link: this, session, records, isAtomic: !ask.canTear, pass }
  }

  #written({ write, refused }: AskOf<'written'>, then: (answer: Answers['written']) => void): Gate {
    const world = this.#world
    const append = `${this.number}.${write}`
    const started = this.#writes.get(write)
    this.#writes.delete(write)
    // The host has left half of a record, and dies there.
    if (!started)
      return { kind: 'after-commit', link: this, session: '', isRefusal: true, pass: () => world.crash('fault') }
    if (refused === undefined) world.record({ type: 'commit', append })
    const pass = (fault?: FaultKind): void => {
      const cause = refused ?? (fault === 'fail' ? 'the acknowledgement is lost' : undefined)
      world.record(cause === undefined ? { type: 'ack', append } : { type: 'fail', append, cause })
      then(fault === 'fail' ? 'fail' : 'ack')
    }
    const { session, records } = started
    return { kind: 'after-commit', link: this, session, records, isRefusal: refused !== undefined, pass }
  }

  #model(ask: AskOf<'model'>, then: (answer: Answers['model']) => void): Gate {
    const { request } = ask
    const world = this.#world
    const session = ask.session ?? this.#sessionOf(request)
    const { id: input, play } = cueOf(request, world.client.plans)
    world.record({ type: 'request', host: this.number, session, request })
    const shown = world.platform?.show([request.system, ...request.messages.map(({ text }) => text)])
    const pass = (fault?: FaultKind): void => {
      if (play === 'poison' && !fault) {
        world.poison(input ?? '')
        return
      }
      const reply = fault
        ? { text: '', calls: [], error: 'the provider fails' }
        : replyFor(play, request, `${this.number}_${++this.#replies}`, shown)
      for (const { args } of reply.calls) this.#callers.set(args, { session, input })
      world.record({ type: 'reply', session, reply })
      then(reply)
      world.reach({ kind: 'model-reply', input, isInstant: true })
    }
    return { kind: 'model-request', link: this, session, input, pass }
  }

  #tool(ask: AskOf<'tool'>, then: (answer: Answers['tool']) => void): Gate {
    const { effect } = ask
    const caller = this.#callers.get(effect.call.args)
    const session = ask.session ?? caller?.session ?? UNKNOWN_SESSION
    this.#world.record({ type: 'effect', host: this.number, session, effect })
    const pass = (fault?: FaultKind): void =>
      then(fault ? { text: 'the tool fails', failed: true } : { text: 'ok', failed: false })
    return { kind: 'tool-effect', link: this, session, input: caller?.input, pass }
  }

  #platform({ op }: AskOf<'platform'>, then: (answer: Answers['platform']) => void): Gate {
    const world = this.#world
    const pass = (): void => {
      const answer = world.platform?.perform(op) ?? {}
      // What a runner sends its agent is a call like any other, so the rules on steers judge it too.
      if (op.type === 'work')
        world.record({ type: 'open', host: this.number, session: op.input.session, grant: world.stage.itemGrant })
      if (op.type === 'work' || (op.type === 'steer' && answer.lose !== 'steer')) {
        world.client.note(op.input)
        world.record({ type: 'call', call: op.input.id, input: op.input })
      }
      then(answer)
    }
    return { kind: 'platform', link: this, session: UNKNOWN_SESSION, records: [{ type: op.type }], pass }
  }

  /** A request on the wire names no session. It belongs to that of the oldest input in it. */
  #sessionOf({ messages }: ModelRequest): string {
    const { sent } = this.#world.client
    const names = messages.flatMap(({ text }) => namesIn(text)).map((name) => name.replace(/~changed$/, ''))
    return sent.get(names.find((name) => sent.has(name)) ?? '')?.session ?? UNKNOWN_SESSION
  }
}
