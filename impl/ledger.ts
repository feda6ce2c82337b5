import { isMessage } from '../model/grants.ts'
import type { Permissions } from '../model/permissions-kit.ts'
import { APPLIED, COMPACTED, INPUT, JOINED, REJECTED, REPLY, RESULT, SETTLED } from '../model/records.ts'
import type { Input, LogRecord } from '../model/vocabulary.ts'
import type { Conversation, OpenCall } from './conversation.ts'
import type { Entry } from './entry.ts'

export interface Turn {
  id: string
  entry: Entry
  joined: Entry[]
  deadline: number
  attempts: number
  /** How many model requests in a row have failed on this host. */
  failures: number
  /** False if what the input was meant for is gone by the time that its turn comes. */
  runnable: boolean
  /** Whether the model takes part. It does not in a runTool or a reset. */
  talks: boolean
}

/** A session's data. `apply` is the only way to change it, both when a record is logged and when it is folded. */
export class Ledger {
  readonly entries: Map<string, Entry> = new Map()
  readonly conversation: Conversation
  readonly permissions: Permissions
  /** Logged, and neither started nor ended, in the order of the log. */
  readonly queue: Set<Entry> = new Set()
  turn: Turn | undefined
  /** Without this, each step would walk a long queue that holds none. */
  #mayHoldSteer = false

  constructor(conversation: Conversation, permissions: Permissions) {
    this.permissions = permissions
    this.conversation = conversation
  }

  get steers(): Entry[] {
    const steers: Entry[] = []
    if (!this.#mayHoldSteer) return steers
    this.#mayHoldSteer = false
    for (const entry of this.queue) {
      if (entry.input.kind !== 'steer') continue
      this.#mayHoldSteer = true
      if (entry.isQueued && !entry.input.operator) steers.push(entry)
    }
    return steers
  }

  /** The steers that may enter the running turn. They keep their order, so one that may not holds back the rest. */
  get joinable(): Entry[] {
    const { steers, turn } = this
    const stranger = steers.findIndex(({ input }) => input.turn !== undefined && input.turn !== turn?.id)
    return stranger < 0 ? steers : steers.slice(0, stranger)
  }

  /** A steer that did not join its turn goes ahead of the queue. */
  get next(): Entry | undefined {
    const [steer] = this.steers
    if (steer) return steer
    for (const entry of this.queue) if (entry.isQueued) return entry
    return undefined
  }

  /** The open interrupts that an input answers. */
  answeredBy(input: Input): OpenCall[] {
    return this.conversation.interrupts.filter(({ call, interrupt }) =>
      input.operator ? interrupt === 'handoff' : input.interrupts?.includes(call.id),
    )
  }

  apply(record: LogRecord): void {
    const { turn, permissions } = this
    if (record.type === REPLY) this.#replied(record)
    else if (record.type === RESULT) this.#finished(record)
    else if (record.type === COMPACTED) this.compact()
    const entry = record.inputId === undefined ? undefined : this.entries.get(record.inputId)
    if (!entry) return
    if (record.type === INPUT) {
      entry.status = record.status ?? 'accepted'
      this.queue.add(entry)
      if (entry.input.kind !== 'steer') return
      this.#mayHoldSteer = true
      permissions.steerArrived()
      return
    }
    this.queue.delete(entry)
    if (record.type === REJECTED) entry.reason = record.reason
    else if (record.type === APPLIED && turn?.entry === entry) this.#retry(turn)
    else if (record.type === APPLIED) this.start(entry, record)
    else if (record.type === JOINED) this.join(entry)
    else if (record.type === SETTLED && turn?.entry === entry) this.end()
  }

  protected start(entry: Entry, { deadline = 0 }: LogRecord): void {
    const { input } = entry
    const { conversation, permissions } = this
    const answers = this.answeredBy(input)
    const resolves = input.kind === 'resolve' || input.operator === true
    const isFree = input.kind === 'runTool' || conversation.open.length === 0
    const runnable = resolves ? answers.length > 0 : isFree && input.turn === undefined && input.kind !== 'cancel'
    const talks = resolves ? answers.some(({ byModel }) => byModel) : isMessage(input)
    this.turn = { id: input.id, entry, joined: [], deadline, attempts: 1, failures: 0, runnable, talks }
    if (!runnable) return
    if (resolves) this.#decide(input, answers)
    else if (input.kind === 'reset') conversation.reset()
    else if (input.kind === 'runTool') permissions.called(conversation.addOwnCall(input))
    else {
      if (conversation.isLong) this.compact()
      if (input.kind === 'steer') permissions.steer(input.fields)
      conversation.addInput(input)
    }
  }

  protected compact(): void {
    this.conversation.compact()
    this.permissions.compact()
  }

  protected join(entry: Entry): void {
    this.turn?.joined.push(entry)
    this.permissions.steer(entry.input.fields)
    this.conversation.addSteer(entry.input)
  }

  protected end(): void {
    this.turn = undefined
    this.conversation.endTurn()
  }

  #replied({ turn = '', text = '', calls = [] }: LogRecord): void {
    this.conversation.addReply(turn, text, calls)
    for (const call of calls) this.permissions.called(call)
  }

  #finished({ callId = '', text = '' }: LogRecord): void {
    this.conversation.addResult(callId, text)
    this.permissions.finished(callId)
  }

  #retry(turn: Turn): void {
    turn.attempts++
    this.permissions.retry()
  }

  #decide({ id, decision = 'deny' }: Input, answers: readonly OpenCall[]): void {
    const approvals = answers.filter(({ interrupt }) => interrupt === 'approval')
    if (approvals.length > 0)
      this.permissions.resolved(
        approvals.map(({ call }) => call.id),
        decision,
      )
    for (const open of approvals) this.conversation.adopt(open, id)
  }
}
