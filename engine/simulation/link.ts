import type { Host, Port, ProviderStore, TracedChange } from '../../model/contract.ts'
import { TargetError } from '../../model/errors.ts'
import { newestIn, onto } from '../../model/persistent-list.ts'
import type { Answers, Ask, Tell } from '../../model/protocol.ts'
import type { Interrupt } from '../../model/vocabulary.ts'
import { AckGate, type Gate, type GateLink, ModelGate, PlatformGate, SideGate, ToolGate, WriteGate } from './gates.ts'
import { sessionOfTurn } from './sessions.ts'
import type { Surroundings } from './surroundings.ts'

type World = Surroundings & { gates: Gate[]; links: Link[] }

/** The engine's end of one host's life. It records what the host says, and turns what it asks into gates. */
export class Link implements Port, GateLink {
  readonly world: World
  readonly number: number
  readonly host: Host
  /** By session. */
  readonly interrupts: Map<string, readonly Interrupt[]> = new Map()
  /** The calls that have no answer yet, with their inputs' ids. */
  readonly calls: Map<string, string> = new Map()
  readonly callers: Map<string, Gate> = new Map()
  state: GateLink['state'] = 'live'
  failing: GateLink['failing']
  replies = 0
  refusals = 0
  /** Since the engine last let anything go on: whether it has waited for the host to stand still, and then seen that. */
  stillness: 'awaited' | 'seen' | undefined
  /** It has been sent SIGTERM. */
  isTerminating = false
  readonly #writes: WriteGate[] = []
  readonly #startedIn: number

  constructor(world: World, number: number) {
    this.world = world
    this.number = number
    this.#startedIn = world.moveNumber
    const { site, platform, setup } = world
    this.host =
      platform && setup.target.runner ? setup.target.runner(this, (port) => site.start(port)) : site.start(this)
  }

  now(): number {
    return this.world.progress.now
  }

  get stored(): ProviderStore {
    const { progress } = this.world
    return {
      get: (key) => newestIn(progress.stored, ([other]) => other === key)?.[1],
      set: (key, value) => {
        if (this.state !== 'dead') progress.stored = onto(progress.stored, [key, value])
      },
    }
  }

  took(transitions: readonly string[], inputId?: string): void {
    const { setup, events } = this.world
    setup.coverage.add(transitions)
    setup.moves?.push({ transitions, inputId, at: events.length })
  }

  tell(message: Tell): void {
    if (this.state === 'dead') return
    const { world } = this
    if (message.type === 'interrupts') this.#interrupted(message.session, message.open)
    else if (message.type === 'log')
      world.record({ type: 'read', session: message.session, by: message.by, records: message.records })
    else if (message.type === 'note') world.record({ type: 'item', event: message.note })
    else if (message.type !== 'delivered') world.record(message)
    if (message.type !== 'receipt' && message.type !== 'error') return
    const input = this.calls.get(message.call)
    this.calls.delete(message.call)
    world.reach({ kind: 'receipt', input, isInstant: true })
  }

  /** A write has a point on each side. One that failed has changed nothing, and is where its fault is injected. */
  changed({ change: traced, write, obstacle, torn, apply }: TracedChange): void {
    if (this.state === 'dead') return
    const { world } = this
    const change = { ...traced, inputs: traced.inputs && world.client.known(traced.inputs) }
    const append = write === undefined ? undefined : `${this.number}.${write}`
    // The adapter fails a write to a file that it shows, and a host that is starting has no process to limit yet.
    const canFail = obstacle && (append === undefined || 'request' in obstacle) && world.moveNumber > this.#startedIn
    const trap = canFail ? { after: world.faults.landed.length, move: world.moveNumber, obstacle } : undefined
    const needsAnswer = append !== undefined && world.setup.target.traits.shows.includes('store')
    const point = { input: world.client.sent?.top.id, isInstant: true, change, file: change.file }
    world.reach({ ...point, kind: 'before-write', torn, trap, needsAnswer })
    if (!world.links.includes(this)) return
    apply()
    world.record({ type: 'write', ...change, append })
    if (!change.failed) world.reach({ ...point, kind: 'after-write' })
  }

  synced(file: string): void {
    const { world } = this
    if (this.state !== 'dead')
      world.reach({ kind: 'after-sync', input: world.client.sent?.top.id, isInstant: true, file })
  }

  ask<A extends Ask>(ask: A, then: (answer: Answers[A['type']]) => void, isBlocking = false): void {
    if (this.state === 'dead') return
    const gate = this.#gateFor(ask, then as (answer: Answers[Ask['type']]) => void)
    gate.isInstant ||= isBlocking
    this.world.gates.push(gate)
  }

  #interrupted(session: string, open: readonly Interrupt[]): void {
    const before = this.interrupts.get(session)
    this.interrupts.set(session, open)
    for (const { id, kind, call: shown } of open) {
      if (kind !== 'approval' || before?.some((other) => other.id === id && other.call?.args === shown?.args)) continue
      if (!shown)
        throw new TargetError(
          `target "${this.world.setup.target.id}" reported the approval ${id} with no "call". Add the call as it is shown.`,
        )
      this.world.record({ type: 'approval', session, id, shown })
    }
  }

  #gateFor(ask: Ask, then: (answer: Answers[Ask['type']]) => void): Gate {
    if (ask.type === 'model') {
      const session = sessionOfTurn(this.world, ask)
      return session === undefined ? new SideGate(this, ask, then) : new ModelGate(this, session, ask, then)
    }
    if (ask.type === 'tool') return new ToolGate(this, ask, then)
    if (ask.type === 'platform') return new PlatformGate(this, ask, then)
    if (ask.type === 'written') return new AckGate(this.#writes[ask.write] as WriteGate, ask.refused, then)
    const gate = new WriteGate(this, ask, then)
    this.#writes[ask.write] = gate
    return gate
  }
}
