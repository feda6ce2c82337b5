import type { Fault } from '../model/faults.ts'
import { isMessage } from '../model/grants.ts'
import type { Moment, PlannedReply, Scenario, SendStep, Step, UpdateStep } from '../model/scenario.ts'
import type { InputKind } from '../model/vocabulary.ts'

/** A scenario that is being written, one recipe after another. */
export class Draft {
  readonly steps: Step[] = []
  readonly faults: Fault[] = []
  /** The input whose turn the recipes speak of. */
  turn: SendStep | undefined
  /** The input whose chart the recipes speak of. */
  subject: SendStep | undefined
  lastUpdate: UpdateStep | undefined
  item: Scenario['item']
  #when: { at?: Moment; skip?: number } = {}

  /** The next step comes at this moment. */
  at(at: Moment, skip = 0): this {
    this.#when = { ...(at !== 'rest' && { at }), ...(skip > 0 && { skip }) }
    return this
  }

  add(step: Step): this {
    this.steps.push(Object.assign(step, this.#when))
    this.#when = {}
    return this
  }

  send(kind: InputKind, more: Partial<SendStep> = {}): this {
    this.subject = { do: 'send', id: `in-${this.steps.length + 1}`, kind, ...more }
    if (!this.turn && isMessage(this.subject)) this.turn = this.subject
    return this.add(this.subject)
  }

  /** An event on a work item. */
  update(more: Partial<UpdateStep> = {}): this {
    this.item ??= {}
    this.lastUpdate = { do: 'update', id: `u${this.steps.length + 1}`, plan: ['tool'], ...more }
    return this.add(this.lastUpdate).at('model')
  }

  plan(planned: PlannedReply): this {
    if (this.turn) this.turn.plan = [planned]
    return this
  }

  fault(fault: Fault): this {
    this.faults.push(fault)
    return this
  }

  get scenario(): Scenario {
    return {
      steps: this.steps,
      ...(this.faults.length > 0 && { faults: this.faults }),
      narrow: ['main'],
      ...(this.item && { item: this.item }),
    }
  }
}
