import { CLIENT_TOOLS } from '../model/grants.ts'
import type { Input, Interrupt, Message, ToolCall } from '../model/vocabulary.ts'

const COMPACT_AT = 8
export const SUMMARY: Message = { role: 'user', text: 'Earlier turns were compacted.' }

export interface OpenCall {
  call: ToolCall
  turn: string
  /** A runTool's call is not the model's, so the model hears nothing of it. */
  byModel: boolean
  /** Set once its turn has ended, and it waits for the client. */
  interrupt: Interrupt['kind'] | undefined
}

/** What the model is sent, and which tool calls lack a result. It changes only as records are logged or folded. */
export class Conversation {
  messages: Message[] = []
  open: OpenCall[] = []
  readonly answered: Set<string> = new Set()

  #turnStart = 0

  get interrupts(): OpenCall[] {
    return this.open.filter(({ interrupt }) => interrupt)
  }

  /** Whether the model has spoken last and called a tool that has no result. */
  get isBlocked(): boolean {
    return this.open.some(({ byModel }) => byModel)
  }

  get isLong(): boolean {
    return this.messages.length > COMPACT_AT
  }

  /** Starts a turn. */
  addInput(input: Input): void {
    this.#turnStart = this.messages.push({ role: 'user', text: input.text }) - 1
  }

  addSteer(input: Input): void {
    this.messages.push({ role: 'user', text: input.text })
  }

  addReply(turn: string, text: string, calls: ToolCall[]): void {
    this.messages.push({ role: 'assistant', text, calls })
    for (const call of calls) this.open.push({ call, turn, byModel: true, interrupt: undefined })
  }

  addOwnCall({ id, tool = '', text }: Input): ToolCall {
    const call = { id: `call-${id}`, name: tool, args: JSON.stringify({ note: text }) }
    this.open.push({ call, turn: id, byModel: false, interrupt: undefined })
    return call
  }

  /** A call that a person has decided on goes on in the turn of that resolve. */
  adopt(open: OpenCall, turn: string): void {
    this.answered.add(open.call.id)
    open.interrupt = undefined
    open.turn = turn
  }

  addResult(callId: string, text: string): void {
    const open = this.open.find(({ call }) => call.id === callId)
    this.open = this.open.filter((other) => other !== open)
    if (open?.interrupt) this.answered.add(callId)
    if (open?.byModel) this.messages.push({ role: 'tool', text, callId })
  }

  /** The calls that a turn leaves open become interrupts. */
  endTurn(): void {
    for (const open of this.open) open.interrupt = CLIENT_TOOLS.get(open.call.name) ?? 'approval'
  }

  /** The last turn is kept whole. */
  compact(): void {
    this.messages = [SUMMARY, ...this.messages.slice(this.#turnStart)]
    this.#turnStart = 1
  }

  reset(): void {
    this.messages = []
  }
}
