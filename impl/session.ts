import type { ChartState } from '../model/chart.ts'
import { EVENT_OF_RECORD } from '../model/charts/input.ts'
import type { SessionAction, SessionEvent, SessionGuard } from '../model/charts/session.ts'
import { isSameInput } from '../model/identity.ts'
import type { Tell } from '../model/protocol.ts'
import type { Grant, Input, LogRecord, ModelRequest, Receipt, ToolCall } from '../model/vocabulary.ts'
import type { OpenCall } from './conversation.ts'
import type { Design } from './design.ts'
import { type Call, Entry } from './entry.ts'
import type { ReferenceHost } from './host.ts'
import type { Ledger, Turn } from './ledger.ts'
import { ChartPermissions } from './permissions.ts'
import type { LogStore } from './stores/log-store.ts'
import type { Writer } from './writer.ts'

/** What comes with an event, for its actions. */
export interface Cause {
  entry?: Entry
  call?: Call
  text?: string
  calls?: ToolCall[]
  callId?: string
  status?: number | undefined
  code?: string | undefined
}

const NO_CAUSE: Cause = {}

/** One session on one host. It sends events to the session chart and runs the actions that come back. */
export class Session {
  readonly host: ReferenceHost
  readonly design: Design
  readonly store: LogStore
  readonly id: string
  readonly grant: Grant
  readonly ledger: Ledger
  state: ChartState<SessionEvent, SessionGuard, SessionAction>
  writer: Writer
  epoch = 0
  /** What the chart's guards are asked about. */
  cause: Cause = NO_CAUSE
  #inStep = false
  #afterStep: (() => void)[] = []
  #toldInterrupts: readonly OpenCall[] = []

  constructor(host: ReferenceHost, id: string, grant: Grant) {
    this.host = host
    this.design = host.design
    this.store = host.store
    this.id = id
    this.grant = grant
    this.ledger = new this.design.Ledger(new this.design.Conversation(), new ChartPermissions(this.design, host.took))
    this.writer = new this.design.Writer(this, 0)
    this.state = this.design.sessionChart.initial
  }

  /** Runs `work` as one step. What it logs is one append, which starts before anyone is answered. */
  step(work: () => void): void {
    if (this.#inStep) {
      work()
      return
    }
    this.#inStep = true
    work()
    this.#inStep = false
    this.writer.flush()
    if (this.#afterStep.length > 0) for (const task of this.#afterStep.splice(0)) task()
    this.#tellInterrupts()
  }

  later(task: () => void): void {
    this.#afterStep.push(task)
  }

  send(event: SessionEvent, about: Entry | Cause = NO_CAUSE): void {
    const cause = about instanceof Entry ? { entry: about } : about
    this.cause = cause
    for (const { type, param } of this.#fold(event)) this.design.sessionActions[type](this, cause, param)
  }

  /** An event from the model or a tool, which counts only while the turn that waits for it runs. */
  during(turn: Turn, event: SessionEvent, cause: Cause): void {
    if (this.ledger.turn === turn) this.step(() => this.send(event, cause))
  }

  log(record: LogRecord): void {
    this.writer.staged.records.push(record)
    this.ledger.apply(record)
  }

  answer(call: Call | undefined, answer: Receipt | string): void {
    if (call) this.later(() => call.answer(answer))
  }

  tellWhenDurable(message: Tell): void {
    this.writer.whenDurable(() => this.later(() => this.host.port.tell(message)))
  }

  receive(call: Call): void {
    const known = this.find(call.input)
    if (known) known.send(isSameInput(known.input, call.input) ? 'RESEND' : 'CLASH', { call })
    else this.#enter(call.input, call).send('ARRIVE')
  }

  find(input: Input): Entry | undefined {
    return this.ledger.entries.get(input.id)
  }

  /** Recovery: each record moves the same charts and the same ledger as when it was written. */
  foldLog(): void {
    const records = this.store.medium.read(this.id)
    this.host.port.tell({ type: 'log', session: this.id, by: 'recovery', records })
    this.writer = new this.design.Writer(this, records.length)
    this.ledger.permissions.open(this.grant, records.length > 0)
    for (const record of records) this.foldRecord(record)
  }

  protected foldRecord(record: LogRecord): void {
    const { ledger } = this
    const before = ledger.turn
    const event = EVENT_OF_RECORD.get(record.type)
    const entry = record.input ? this.#enter(record.input) : ledger.entries.get(record.inputId ?? '')
    if (event) entry?.fold(event)
    ledger.apply(record)
    if (ledger.turn !== before) this.#fold(ledger.turn ? 'START' : 'SETTLED')
  }

  requestFor({ id, deadline }: Turn): ModelRequest {
    const { conversation, permissions } = this.ledger
    const { model, role, tools } = permissions.grant
    return { model, system: role, tools, messages: conversation.messages.slice(), turn: id, deadline }
  }

  #enter(input: Input, call?: Call): Entry {
    const entry = new Entry(this, input, call)
    this.ledger.entries.set(input.id, entry)
    return entry
  }

  #fold(event: SessionEvent): readonly { type: SessionAction; param: string | undefined }[] {
    const move = this.state.next(event, this.design.sessionFacts, this as Session)
    this.state = move.to
    this.host.port.took(move.transitions)
    return move.actions
  }

  #tellInterrupts(): void {
    const told = this.#toldInterrupts
    if (told.length === 0 && this.ledger.conversation.open.length === 0) return
    const { interrupts } = this.ledger.conversation
    if (!this.state.is('owner') || (interrupts.length === told.length && interrupts.at(-1) === told.at(-1))) return
    this.#toldInterrupts = interrupts
    const open = interrupts.map(({ call, interrupt = 'tool' }) => ({
      id: call.id,
      kind: interrupt,
      ...(interrupt === 'approval' && { call }),
    }))
    this.host.port.tell({ type: 'interrupts', session: this.id, open })
  }
}
