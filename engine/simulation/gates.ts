import { type FaultKind, isModelFault, MODEL_FAULTS, type PointKind } from '../../model/faults.ts'
import { refusalOf } from '../../model/malformed.ts'
import { onto } from '../../model/persistent-list.ts'
import type { Answers, AskOf } from '../../model/protocol.ts'
import { isSameRecord } from '../../model/records.ts'
import type { PlannedReply } from '../../model/scenario.ts'
import type { LogRecord, ModelReply, ModelRequest } from '../../model/vocabulary.ts'
import type { Point } from './faults.ts'
import { dueReply, replyFor, subAgentCalls } from './script.ts'
import { agentOf, sessionOfEffect } from './sessions.ts'
import type { Surroundings } from './surroundings.ts'

/** How often the same append fails under the fault `fail`: more than any writer should retry. */
const FAILURES = 8
/** No time passes for a simulated host, so a store that has refused this often will never do otherwise. */
const MAX_REFUSALS = 8
export const UNKNOWN_SESSION = 'unknown'

/** What a gate needs of the link to its host. */
export interface GateLink {
  readonly world: Surroundings
  readonly number: number
  state: 'live' | 'paused' | 'dead'
  /** By a tool call's arguments: the request that the model answered with it. */
  readonly callers: Map<string, Gate>
  /** The append that the store keeps failing. */
  failing: { record: LogRecord | undefined; left: number } | undefined
  replies: number
  /** How many appends in a row its store has refused. */
  refusals: number
}

/** An operation of a host that waits for the engine. To make one records its start; to pass it records its end. */
export abstract class Gate implements Point {
  readonly kind: PointKind
  readonly link: GateLink
  readonly session: string
  input: string | undefined
  records: readonly LogRecord[] | undefined
  isInstant = false
  isAtomic = true
  isHeld = false
  /** No fault can land here, because what happens is decided already. */
  isDecided = false

  constructor(kind: PointKind, link: GateLink, session: string) {
    this.kind = kind
    this.link = link
    this.session = session
  }

  abstract pass(fault: FaultKind | undefined): void
}

type Then<T extends keyof Answers> = (answer: Answers[T]) => void

export class WriteGate extends Gate {
  readonly append: string
  isTorn = false
  readonly #then: Then<'write'>

  constructor(link: GateLink, { write, session, records, canTear }: AskOf<'write'>, then: Then<'write'>) {
    super('before-commit', link, session)
    this.append = `${link.number}.${write}`
    this.records = records
    // The appends of an opaque store name no input, so they are counted from the last call.
    this.input = link.world.client.sent?.top.id
    this.isAtomic = !canTear
    this.#then = then
    link.world.record({ type: 'append', append: this.append, host: link.number, session, records })
  }

  pass(fault: FaultKind | undefined): void {
    const { link } = this
    const record = this.records?.[0]
    if (fault === 'fail') link.failing = { record, left: FAILURES }
    const { failing } = link
    this.isTorn = fault === 'tear'
    if (fault === 'fail-once' || (failing && isSameRecord(failing.record, record) && failing.left-- > 0)) {
      link.world.record({ type: 'fail', append: this.append, cause: 'the store fails' })
      this.#then('fail')
    } else this.#then(this.isTorn ? 'tear' : 'commit')
  }
}

export class AckGate extends Gate {
  readonly #write: WriteGate
  readonly #refused: string | undefined
  readonly #then: Then<'written'>

  constructor(write: WriteGate, refused: string | undefined, then: Then<'written'>) {
    super('after-commit', write.link, write.session)
    this.input = write.input
    this.records = write.records
    this.isInstant = write.isTorn
    this.isDecided = write.isTorn || refused !== undefined
    this.#write = write
    this.#refused = refused
    this.#then = then
    if (!this.isDecided) write.link.world.record({ type: 'commit', append: write.append })
  }

  pass(fault: FaultKind | undefined): void {
    const { world } = this.link
    const { append, isTorn } = this.#write
    const cause = this.#refused ?? (fault ? 'the acknowledgement is lost' : undefined)
    this.link.refusals = this.#refused === undefined ? 0 : this.link.refusals + 1
    if (this.link.refusals > MAX_REFUSALS && world.setup.target.crashes === 'simulated')
      world.giveUp('livelock', `the store refused ${MAX_REFUSALS} appends in a row, and the host went on trying`)
    // The host has left half of a record, and dies there.
    else if (isTorn) world.crash('fault')
    else {
      world.record(cause === undefined ? { type: 'ack', append } : { type: 'fail', append, cause })
      this.#then(fault ? 'fail' : 'ack')
    }
  }
}

/** What a provider answers to a fault, or to a request that it would refuse. */
function failureOf(fault: FaultKind | undefined, { messages }: ModelRequest): ModelReply | undefined {
  if (fault)
    return { text: '', calls: [], ...(isModelFault(fault) ? MODEL_FAULTS[fault] : { error: 'the provider fails' }) }
  const error = refusalOf(messages)
  return error === undefined ? undefined : { text: '', calls: [], error }
}

export class ModelGate extends Gate {
  readonly #request: ModelRequest
  readonly #planned: PlannedReply | string[] | undefined
  readonly #agent: string | undefined
  readonly #shown: string[] | undefined
  readonly #then: Then<'model'>

  constructor(link: GateLink, session: string, { request }: AskOf<'model'>, then: Then<'model'>) {
    super('model-request', link, session)
    const { world } = link
    const agent = agentOf(world, request)
    const { id, planned } = dueReply(request, world.setup.plans)
    this.input = id
    this.#request = request
    this.#agent = agent
    this.#planned = agent === undefined ? planned : subAgentCalls(request, world.setup.target.traits.approvals === true)
    this.#then = then
    world.record({ type: 'request', host: link.number, session, request, agent })
    this.#shown = world.platform?.show([request.system, ...request.messages.map(({ text }) => text)])
  }

  pass(fault: FaultKind | undefined): void {
    const { link, session, input } = this
    if (this.#planned === 'poison' && !fault) {
      link.world.poison(input ?? '')
      return
    }
    const request = this.#request
    const reply =
      failureOf(fault, request) ?? replyFor(this.#planned, request, `${link.number}_${++link.replies}`, this.#shown)
    for (const call of reply.calls) {
      link.callers.set(call.args, this)
      link.world.toolCalls = onto(link.world.toolCalls, { call, session })
    }
    link.world.record({ type: 'reply', session, reply, turn: request.turn ?? input, agent: this.#agent })
    this.#then(reply)
    link.world.reach({ kind: 'model-reply', input, isInstant: true })
  }
}

/** It is answered at once, and is no place for a fault. */
export class SideGate extends Gate {
  readonly #reply: ModelReply
  readonly #then: Then<'model'>

  constructor(link: GateLink, { request }: AskOf<'model'>, then: Then<'model'>) {
    super('model-request', link, UNKNOWN_SESSION)
    this.isInstant = this.isDecided = true
    this.#reply = replyFor(undefined, request, `${link.number}_side`)
    this.#then = then
    link.world.record({ type: 'side-request', host: link.number, request })
  }

  pass(): void {
    this.#then(this.#reply)
  }
}

export class ToolGate extends Gate {
  readonly #callId: string
  readonly #then: Then<'tool'>

  constructor(link: GateLink, { session, effect }: AskOf<'tool'>, then: Then<'tool'>) {
    const caller = link.callers.get(effect.call.args)
    super(
      'tool-effect',
      link,
      session ?? caller?.session ?? sessionOfEffect(link.world, effect.call) ?? UNKNOWN_SESSION,
    )
    this.input = caller?.input
    this.#callId = effect.call.id
    this.#then = then
    link.world.record({ type: 'effect', host: link.number, session: this.session, effect })
  }

  pass(fault: FaultKind | undefined): void {
    const callId = this.#callId
    // It names its call, so that it can be told from what a runtime makes up for a missing result.
    const text = fault ? 'the tool fails' : `ok: ${callId}`
    if (!fault) this.link.world.record({ type: 'result', session: this.session, callId, text })
    this.#then({ text, failed: fault !== undefined })
  }
}

export class PlatformGate extends Gate {
  readonly #ask: AskOf<'platform'>
  readonly #then: Then<'platform'>

  constructor(link: GateLink, ask: AskOf<'platform'>, then: Then<'platform'>) {
    super('platform', link, UNKNOWN_SESSION)
    this.records = [{ type: ask.op.type }]
    this.#ask = ask
    this.#then = then
  }

  pass(): void {
    const { world, number: host } = this.link
    const { op } = this.#ask
    const answer = world.platform?.perform(op) ?? {}
    // What a runner sends its agent is a call like any other, so the rules on steers judge it too.
    if (op.type === 'work')
      world.record({ type: 'open', host, session: op.input.session, grant: world.setup.itemGrant })
    if (op.type === 'work' || (op.type === 'steer' && answer.lose !== 'steer')) {
      world.client.note(op.input)
      world.record({ type: 'call', call: op.input.id, input: op.input })
    }
    this.#then(answer)
  }
}
