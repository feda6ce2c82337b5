import type { Chart } from '../../model/chart.ts'
import { type InputAction, type InputEvent, NO_FACTS } from '../../model/charts/input.ts'
import {
  EVENT_OF_KIND,
  FIRST_EVENT_OF_KIND,
  type SessionAction,
  type SessionEvent,
  type SessionGuard,
} from '../../model/charts/session.ts'
import type { Provable } from '../../model/contract.ts'
import {
  advance,
  has,
  LOGGED,
  type Mark,
  OWED,
  TOLD_ACCEPTED,
  TOLD_REJECTED,
} from '../../properties/support/standing.ts'
import * as S from './admission-state.ts'

const { get, put, placeOf } = S

export type AdmissionCharts = Provable['charts']

// A move from `SEND` on is `SEND + 3 * input + kind`.
export const [COMMIT, ACK, REPLY, MODEL_ERROR, FAIL, CRASH, SEND] = [0, 1, 2, 3, 4, 5, 6] as const

const NOBODY = -1
const INPUT_EVENT_OF = { admit: 'ADMIT', steer: 'STEER', reject: 'REJECT', apply: 'APPLY' } as const
/** The states of an input that the model asks about, as bits. To look up a name each time would take a tenth of the search. */
const IS = { absent: 1, admitted: 2, steered: 4, recovered: 8, running: 16, joined: 32, rejected: 64 } as const
/** What recovery folds for an input, by its last committed record. */
const FOLDS: readonly (readonly InputEvent[])[] = [
  [],
  ['RECOVER'],
  ['RECOVER', 'REJECT'],
  ['RECOVER', 'APPLY'],
  ['RECOVER', 'JOIN'],
  ['RECOVER', 'SETTLE'],
]

/** Within the bounds there are no tools, interrupts, named turns or deadlines, so all other guards are false. */
const factsFor = (chart: Chart): Record<SessionGuard, (model: AdmissionModel) => boolean> =>
  ({
    ...Object.fromEntries(chart.edges.map(({ guard }) => [guard, () => false])),
    hasSteers: (model: AdmissionModel) => model.firstQueued(true) !== NOBODY,
    owesReply: (model: AdmissionModel) => !model.hasReplied,
  }) as Record<SessionGuard, (model: AdmissionModel) => boolean>

/**
 * The input and session charts with a writer, a store and a host. The charts make every decision, as they do in the
 * runtime. Only their actions are done another way: on packed words, and with no text.
 */
export class AdmissionModel {
  readonly inputs: number
  /** The state that the next move is made on, in place. */
  readonly state: Int32Array
  hasReplied = false
  /** Hears each step in an input's standing. */
  onMark: (before: number, mark: Mark) => void = () => {}
  readonly #charts: AdmissionCharts
  readonly #facts: Record<SessionGuard, (model: AdmissionModel) => boolean>
  /** Whether the step that is being made has logged a record, or waits for the writer. */
  #hasLogged = false
  #hasWaiter = false
  readonly #bitsOfState: number[] = []
  readonly #answers: [input: number, mark: Mark][] = []

  constructor(charts: AdmissionCharts, inputs: number) {
    this.#charts = charts
    this.#facts = factsFor(charts.sessionChart as Chart)
    this.inputs = inputs
    this.state = new Int32Array(1 + 2 * inputs)
    this.#forget()
    this.#recover()
  }

  /** The moves that are possible now, the calm ones first. */
  moves(): number[] {
    const moves: number[] = []
    const isCommitted = this.#session(S.IS_COMMITTED) === 1
    const isWriting = this.#session(S.QUEUE_LENGTH) > 0
    if (isWriting) moves.push(isCommitted ? ACK : COMMIT)
    if (this.#session(S.IS_ASKED) === 1) moves.push(REPLY, MODEL_ERROR)
    if (isWriting && !isCommitted) moves.push(FAIL)
    moves.push(CRASH)
    for (let input = 0; input < this.inputs; input++) {
      const kind = this.of(input, S.KIND)
      if (kind === 0) moves.push(SEND + 3 * input, SEND + 3 * input + 1, SEND + 3 * input + 2)
      else if (!has(this.of(input, S.STANDING), OWED | TOLD_ACCEPTED | TOLD_REJECTED))
        moves.push(SEND + 3 * input + kind - 1)
    }
    return moves
  }

  make(move: number): void {
    if (move === COMMIT) this.#commit()
    else if (move === ACK) this.#acknowledge()
    else if (move === FAIL) this.#fail()
    else if (move === CRASH) {
      this.crash()
      this.#recover()
    } else if (move >= SEND) this.#call(Math.floor((move - SEND) / 3), (move - SEND) % 3)
    else {
      this.#setSession(S.IS_ASKED, 0)
      this.#send(move === REPLY ? 'REPLY' : 'MODEL_ERROR', NOBODY)
    }
    this.#endStep()
  }

  /** What is left undone in a state with no calm move. */
  unfinished(): string | undefined {
    for (let input = 0; input < this.inputs; input++) {
      const standing = this.of(input, S.STANDING)
      const last = this.of(input, S.LAST_RECORD) - 1
      if (has(standing, OWED)) return 'a call is never answered'
      if (has(standing, LOGGED) && last !== S.REJECTED_RECORD && last !== S.SETTLED_RECORD)
        return 'an input is in the log with no end'
    }
    return undefined
  }

  of(input: number, field: S.Field): number {
    return get(this.state[1 + 2 * input] as number, field)
  }

  firstQueued(isSteer: boolean): number {
    let first = NOBODY
    for (let input = 0; input < this.inputs; input++) {
      if (this.of(input, S.RANK) === 0 || (isSteer && S.KINDS[this.of(input, S.KIND) - 1] !== 'steer')) continue
      const isQueued = this.#is(input, IS.admitted | IS.steered | IS.recovered)
      if (isQueued && (first === NOBODY || this.of(input, S.RANK) < this.of(first, S.RANK))) first = input
    }
    return first
  }

  #set(input: number, field: S.Field, value: number): void {
    this.state[1 + 2 * input] = put(this.state[1 + 2 * input] as number, field, value)
  }

  #session(field: S.Field): number {
    return get(this.state[0] as number, field)
  }

  #setSession(field: S.Field, value: number): void {
    this.state[0] = put(this.state[0] as number, field, value)
  }

  #is(input: number, bits: number): boolean {
    const index = this.of(input, S.INPUT_STATE)
    this.#bitsOfState[index] ??= Object.entries(IS).reduce(
      (all, [name, bit]) => (this.#charts.inputChart.stateAt(index).is(name) ? all | bit : all),
      0,
    )
    return (this.#bitsOfState[index] & bits) !== 0
  }

  #isFirst(input: number, item: number): boolean {
    return placeOf(this.state[2 + 2 * input] as number, item) === 1
  }

  #mark(input: number, mark: Mark): void {
    const before = this.of(input, S.STANDING)
    this.onMark(before, mark)
    this.#set(input, S.STANDING, advance(before, mark))
  }

  /** The place of the append that this step will make. */
  get #staged(): number {
    const place = this.#session(S.QUEUE_LENGTH) + 1
    if (place > S.MAX_PLACE) throw new Error(`the writer's queue is longer than ${S.MAX_PLACE}`)
    return place
  }

  #stage(input: number, item: number): void {
    this.state[2 + 2 * input] = put(this.state[2 + 2 * input] as number, S.field(item * 4, 4), this.#staged)
    if (item <= S.SETTLED_RECORD) this.#hasLogged = true
    else this.#hasWaiter = true
  }

  #hasRecords(): boolean {
    for (let input = 0; input < this.inputs; input++)
      if (S.hasFirstRecord(this.state[2 + 2 * input] as number)) return true
    return false
  }

  /** As in the runtime: what a step logs is one append, which starts before anyone is answered. */
  #endStep(): void {
    if (this.#hasLogged || this.#hasWaiter) this.#setSession(S.QUEUE_LENGTH, this.#staged)
    this.#hasLogged = this.#hasWaiter = this.hasReplied = false
    if (this.#session(S.IS_COMMITTED) === 0) {
      for (let input = 0; input < this.inputs; input++)
        if (this.#isFirst(input, S.REJECTED_RECORD)) this.#mark(input, 'rejection-started')
    }
    if (this.#answers.length > 0) for (const [input, mark] of this.#answers.splice(0)) this.#mark(input, mark)
    if (this.#session(S.QUEUE_LENGTH) === 0 || this.#hasRecords()) return
    this.#acknowledge()
    this.#endStep()
  }

  #call(input: number, kind: number): void {
    this.#set(input, S.KIND, kind + 1)
    this.#mark(input, 'called')
    this.#send('CALL', input)
  }

  #commit(): void {
    this.#setSession(S.IS_COMMITTED, 1)
    for (let input = 0; input < this.inputs; input++) {
      if (!S.hasFirstRecord(this.state[2 + 2 * input] as number)) continue
      const isRejected = this.#isFirst(input, S.REJECTED_RECORD)
      for (let record = 0; record <= S.SETTLED_RECORD; record++) {
        if (!this.#isFirst(input, record)) continue
        this.#set(input, S.LAST_RECORD, record + 1)
        if (record === S.INPUT_RECORD && !isRejected) this.#mark(input, 'logged')
        if (record === S.REJECTED_RECORD) this.#mark(input, 'rejection-committed')
        if (record === S.APPLIED_RECORD || record === S.JOINED_RECORD) this.#mark(input, 'ran')
        if (record !== S.INPUT_RECORD) this.#unrank(input)
      }
    }
  }

  #unrank(input: number): void {
    const rank = this.of(input, S.RANK)
    this.#set(input, S.RANK, 0)
    for (let other = 0; other < this.inputs && rank > 0; other++) {
      if (this.of(other, S.RANK) > rank) this.#set(other, S.RANK, this.of(other, S.RANK) - 1)
    }
  }

  /** Takes the first append off the queue, and wakes what waited for it. */
  #acknowledge(): void {
    const ends = this.#session(S.END_PLACE) === 1
    const asks = this.#session(S.ASK_PLACE) === 1
    let logged = NOBODY
    let durable = NOBODY
    for (let input = 0; input < this.inputs; input++) {
      if (this.#isFirst(input, S.AWAITS_LOGGED)) logged = input
      if (this.#isFirst(input, S.AWAITS_DURABLE)) durable = input
      if (this.#isFirst(input, S.REJECTED_RECORD)) this.#set(input, S.IGNORES_FAILURE, 0)
      this.state[2 + 2 * input] = S.moveUp(this.state[2 + 2 * input] as number)
    }
    // The two places and the queue's length are the low three nibbles.
    const session = this.state[0] as number
    this.state[0] = put((session & ~0xfff) | S.moveUp(session & 0xfff), S.IS_COMMITTED, 0)
    if (logged !== NOBODY) this.#sendInput(logged, 'LOGGED')
    if (durable !== NOBODY) this.#sendInput(durable, 'DURABLE')
    if (asks) this.#setSession(S.IS_ASKED, 1)
    if (ends) this.#send('SETTLED', NOBODY)
  }

  /** The first append fails for good: both of the writer's tries. */
  #fail(): void {
    let isIgnored = false
    for (let input = 0; input < this.inputs; input++) {
      if (this.#isFirst(input, S.INPUT_RECORD) || this.#isFirst(input, S.REJECTED_RECORD))
        this.#mark(input, 'write-failed')
      isIgnored ||= this.#isFirst(input, S.REJECTED_RECORD) && this.of(input, S.IGNORES_FAILURE) === 1
    }
    if (isIgnored) this.#acknowledge()
    else this.#send('WRITE_FAILED', NOBODY)
  }

  /** The first half of the move `CRASH`: it leaves only what outlives the host. */
  crash(): void {
    for (let input = 0; input < this.inputs; input++) if (this.of(input, S.KIND) > 0) this.#mark(input, 'crashed')
    this.#forget()
  }

  /** The second half. */
  restart(): void {
    this.#recover()
    this.#endStep()
  }

  #forget(): void {
    this.state[0] = put(0, S.SESSION_STATE, this.#charts.sessionChart.initial.index)
    for (let input = 0; input < this.inputs; input++) {
      this.state[2 + 2 * input] = 0
      this.#set(input, S.INPUT_STATE, this.#charts.inputChart.initial.index)
      this.#set(input, S.IGNORES_FAILURE, 0)
      if (this.of(input, S.LAST_RECORD) === 0) this.#unrank(input)
    }
  }

  /** A host with nothing in memory takes the session, and recovers it. */
  #recover(): void {
    this.#send('ACQUIRED', NOBODY)
    this.#send('RESUME', NOBODY)
  }

  #foldInput(input: number, event: InputEvent): readonly { type: InputAction }[] {
    const move = this.#charts.inputChart.stateAt(this.of(input, S.INPUT_STATE)).next(event, NO_FACTS, undefined)
    this.#set(input, S.INPUT_STATE, move.to.index)
    return move.actions
  }

  #sendInput(input: number, event: InputEvent): void {
    for (const { type } of this.#foldInput(input, event)) this.#doInput(type, input)
  }

  #doInput(action: InputAction, input: number): void {
    if (action === 'decide') this.#send(FIRST_EVENT_OF_KIND[this.#kindOf(input)], input)
    else if (action === 'logInput') {
      let ranked = 0
      for (let other = 0; other < this.inputs; other++) if (this.of(other, S.RANK) > 0) ranked++
      this.#set(input, S.RANK, ranked + 1)
      this.#stage(input, S.INPUT_RECORD)
    } else if (action === 'logRejection') this.#stage(input, S.REJECTED_RECORD)
    else if (action === 'logApplied') this.#stage(input, S.APPLIED_RECORD)
    else if (action === 'logJoined') this.#stage(input, S.JOINED_RECORD)
    else if (action === 'logSettled') this.#stage(input, S.SETTLED_RECORD)
    else if (action === 'awaitLogged') this.#stage(input, S.AWAITS_LOGGED)
    else if (action === 'awaitDurable') this.#stage(input, S.AWAITS_DURABLE)
    else if (action === 'ignoreWriteFailure') this.#set(input, S.IGNORES_FAILURE, 1)
    else if (action === 'answerError') this.#answers.push([input, 'told-error'])
    else if (action === 'answer' || action === 'answerDuplicate') {
      this.#answers.push([input, this.#is(input, IS.rejected) ? 'told-rejected' : 'told-accepted'])
    }
    // The other actions are about a second call while the first waits, which is outside the bounds.
  }

  #kindOf(input: number): (typeof S.KINDS)[number] {
    return S.KINDS[this.of(input, S.KIND) - 1] ?? 'prompt'
  }

  #fold(event: SessionEvent): readonly { type: SessionAction }[] {
    const move = this.#charts.sessionChart
      .stateAt(this.#session(S.SESSION_STATE))
      .next(event, this.#facts, this as AdmissionModel)
    this.#setSession(S.SESSION_STATE, move.to.index)
    return move.actions
  }

  #send(event: SessionEvent, input: number): void {
    for (const { type } of this.#fold(event)) this.#do(type, input)
  }

  #sendEach(bits: number, event: InputEvent): void {
    for (let input = 0; input < this.inputs; input++) if (this.#is(input, bits)) this.#sendInput(input, event)
  }

  #do(action: SessionAction, input: number): void {
    switch (action) {
      case 'receive':
        this.#sendInput(input, this.#is(input, IS.absent) ? 'ARRIVE' : 'RESEND')
        break
      case 'route':
        this.#send(EVENT_OF_KIND[this.#kindOf(input)], input)
        break
      case 'admit':
      case 'steer':
      case 'reject':
      case 'apply':
        this.#sendInput(input, INPUT_EVENT_OF[action])
        break
      case 'startNext': {
        const steer = this.firstQueued(true)
        const next = steer === NOBODY ? this.firstQueued(false) : steer
        if (next !== NOBODY) this.#send('START', next)
        break
      }
      case 'retry':
        this.#sendEach(IS.running, 'APPLY')
        break
      case 'step':
        this.#send('STEP', NOBODY)
        break
      case 'joinSteers':
        for (let steer = this.firstQueued(true); steer !== NOBODY; steer = this.firstQueued(true))
          this.#sendInput(steer, 'JOIN')
        break
      case 'askModel':
      case 'endTurn':
        if (action === 'endTurn') this.#sendEach(IS.joined | IS.running, 'SETTLE')
        this.#setSession(action === 'endTurn' ? S.END_PLACE : S.ASK_PLACE, this.#staged)
        this.#hasWaiter = true
        break
      case 'logReply':
        this.hasReplied = true
        break
      case 'failCallers':
        for (let other = 0; other < this.inputs; other++) this.#sendInput(other, 'WRITE_FAILED')
        break
      case 'reopen':
        this.#forget()
        this.#recover()
        break
      case 'foldLog':
        for (let other = 0; other < this.inputs; other++) {
          for (const event of FOLDS[this.of(other, S.LAST_RECORD)] ?? []) this.#foldInput(other, event)
          if (this.#is(other, IS.running)) this.#fold('START')
        }
        break
      default:
        throw new Error(`the action "${action}" is outside the bounds of the admission model`)
    }
  }
}
