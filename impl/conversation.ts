import { CLIENT_TOOLS } from '../model/grants.ts'
import type { Input, Interrupt, Message, ToolCall } from '../model/vocabulary.ts'

const COMPACT_AT = 8
const SUMMARY: Message = { role: 'user', text: 'Earlier turns were compacted.' }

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

  get interrupts(): OpenCall[] {
    return this.open.filter(({ interrupt }) => interrupt)
  }

  /** Whether the model has spoken last and called a tool that has no result. */
  get isBlocked(): boolean {
    return this.open.some(({ byModel }) => byModel)
  }

  /** Starts a turn. This is where a long conversation is compacted: no call is open, and the last turn is kept whole. */
  addInput(input: Input): void {
    if (this.messages.length > COMPACT_AT) this.compact()
    this.messages.push({ role: 'user', text: input.text })
  }

  addSteer(input: Input): void {
    this.messages.push({ role: 'user', text: input.text })
  }

  addReply(turn: string, text: string, calls: ToolCall[]): void {
    this.messages.push({ role: 'assistant', text, calls })
    for (const call of calls) this.open.push({ call, turn, byModel: true, interrupt: undefined })
  }

  addOwnCall({ id, tool = '', text }: Input): void {
    const call = { id: `call-${id}`, name: tool, args: JSON.stringify({ note: text }) }
    this.open.push({ call, turn: id, byModel: false, interrupt: undefined })
  }

  addResult(callId: string, text: string): void {
    const open = this.open.find(({ call }) => call.id === callId)
    this.open = this.open.filter((other) => other !== open)
    if (open?.interrupt) this.answered.add(callId)
    if (open?.byModel) this.messages.push({ role: 'tool', text, callId })
  }

  /** The calls that a turn leaves open become interrupts. */
  endTurn(): void {
    for (const open of this.open) open.interrupt = CLIENT_TOOLS.get(open.call.name)
  }

  protected compact(): void {
    const kept = this.messages.slice(this.messages.findLastIndex(({ role }) => role === 'user'))
    this.messages = [SUMMARY, ...kept]
  }

  reset(): void {
    this.messages = []
  }
}
