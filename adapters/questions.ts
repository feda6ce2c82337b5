import type { Context } from '../engine/targets/adapter.ts'
import type { Decision, Input, Interrupt, ToolCall } from '../model/vocabulary.ts'

interface Question extends Interrupt {
  answer(decision: Decision | undefined): void
}

/** For a runtime that asks its client for approval by a request: those of one session that have no response yet. */
export class Questions {
  #open: Question[] = []
  readonly #show: (open: Interrupt[]) => void

  constructor(session: string, { interrupts }: Context, onChange: () => void) {
    this.#show = (open) => {
      interrupts(session, open)
      onChange()
    }
  }

  get areOpen(): boolean {
    return this.#open.length > 0
  }

  /** Resolves with no decision if the question is withdrawn. */
  ask(call: ToolCall): Promise<Decision | undefined> {
    return new Promise((answer) => {
      this.#open = [...this.#open, { id: call.id, kind: 'approval', call, answer }]
      this.#show(this.#open)
    })
  }

  /** What cannot be sent is an error. A rejection would let rules hold by the adapter's doing, and not the runtime's. */
  resolve({ interrupts: named, decision }: Input): void {
    const questions = this.#open.filter(({ id }) => named?.includes(id))
    if (questions.length === 0) throw new Error('not sent: the agent has no such question open')
    this.#answer(questions, decision)
  }

  withdraw(): void {
    if (this.areOpen) this.#answer(this.#open, undefined)
  }

  #answer(questions: Question[], decision: Decision | undefined): void {
    this.#open = this.#open.filter((question) => !questions.includes(question))
    this.#show(this.#open)
    for (const question of questions) question.answer(decision)
  }
}
