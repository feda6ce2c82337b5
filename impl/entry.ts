import type { ChartState } from '../model/chart.ts'
import { type InputAction, type InputEvent, NO_FACTS } from '../model/charts/input.ts'
import type { Input, Outcome, Receipt } from '../model/vocabulary.ts'
import type { Session } from './session.ts'

/** A call that waits for its answer: a receipt, or an error's message. */
export interface Call {
  input: Input
  offerId?: string
  answer(answer: Receipt | string): void
}

/** What comes with an event, for its actions. */
export interface Detail {
  call?: Call
  reason?: string
  outcome?: Outcome
}

const NO_DETAIL: Detail = {}

/** One input that a session knows, and its place in the input chart. */
export class Entry {
  readonly session: Session
  readonly input: Input
  state: ChartState<InputEvent, never, InputAction>
  status: 'accepted' | 'queued' = 'accepted'
  reason: string | undefined
  /** The first call, unless the input came from the log. */
  call: Call | undefined
  /** Later calls with this id that wait for the first outcome to be durable. */
  repeats: Call[] = []

  constructor(session: Session, input: Input, call?: Call) {
    this.session = session
    this.input = input
    this.call = call
    this.state = session.design.inputChart.initial
  }

  get receipt(): Receipt {
    return this.reason ? { status: 'rejected', reason: this.reason } : { status: this.status }
  }

  get isQueued(): boolean {
    return this.state.is('admitted') || this.state.is('steered') || this.state.is('recovered')
  }

  /** Moves through the chart with no actions, as recovery does: what they would log is in the log already. */
  fold(event: InputEvent): readonly { type: InputAction }[] {
    const move = this.state.next(event, NO_FACTS, undefined)
    this.state = move.to
    this.session.host.port.took(move.transitions, this.input.id)
    return move.actions
  }

  send(event: InputEvent, detail: Detail = NO_DETAIL): void {
    for (const { type } of this.fold(event)) this.session.design.inputActions[type](this, detail)
  }
}
