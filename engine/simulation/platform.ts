import { NO_FACTS } from '../../model/charts/input.ts'
import { slotChart } from '../../model/charts/work-item.ts'
import { idsOf } from '../../model/identity.ts'
import { namesIn, reflectedIn } from '../../model/reflection.ts'
import type { Scenario, UpdateStep } from '../../model/scenario.ts'
import { tokenFor } from '../../model/tokens.ts'
import type { Grant } from '../../model/vocabulary.ts'
import type { ItemEvent, Op, OpAnswer, Run, SkipReceipt, Update } from '../../model/work-item.ts'
import { isIn } from '../../properties/support/item.ts'

/** The sender whom the policy does not let steer. */
export const REFUSED_SENDER = 'mallory'
/** A runner of the target's own is asked to settle under this name, whatever sessions it opens. */
export const ITEM_SESSION = 'work-item'
const LARGE_TEXT = 'x'.repeat(17 * 1024)

/** Plain data whose fields are replaced and never changed, so a shallow copy is a fork. */
export interface PlatformMemory {
  slot: number
  updates: readonly Update[]
  /** By update: what is to go wrong with the steer that carries it. */
  losses: Readonly<Record<string, OpAnswer['lose']>>
  receipts: readonly SkipReceipt[]
  /** The last run that was started stands for the updates from `from` up to `upTo`. */
  from: number
  upTo: number
  startedAt: number
  attempt: number
}

export const emptyPlatform = (): PlatformMemory => ({
  slot: slotChart.initial.index,
  updates: [],
  losses: {},
  receipts: [],
  from: 0,
  upTo: 0,
  startedAt: 0,
  attempt: 0,
})

/** The platform around a runner: the item's events, the pending slot, the policy, published output and receipts. */
export class Platform {
  readonly memory: PlatformMemory
  readonly #item: Scenario['item']
  readonly #record: (event: ItemEvent) => void

  constructor(memory: PlatformMemory, item: Scenario['item'], record: (event: ItemEvent) => void) {
    this.memory = memory
    this.#item = item
    this.#record = record
  }

  get isInFlight(): boolean {
    const state = slotChart.stateAt(this.memory.slot)
    return state.is('inFlight') || state.is('inFlightAndPending')
  }

  update({ id, sender = 'alice', lose, large }: Omit<UpdateStep, 'do'>): void {
    const { memory } = this
    memory.updates = [
      ...memory.updates,
      { id, sender, text: `${large ? LARGE_TEXT : 'The item moved.'} ${tokenFor(id)}` },
    ]
    if (lose) memory.losses = { ...memory.losses, [id]: lose }
    this.#move('EVENT')
    this.#record({ type: 'update', id, sender, refused: sender === REFUSED_SENDER })
  }

  /** Anyone who can comment can write something that looks like a receipt. */
  forge(by: string): void {
    this.#writeReceipt({ by, covers: idsOf(this.memory.updates.slice(this.memory.upTo)) })
  }

  /** The run that the slot lets start now, if there is one. */
  start(now: number, grant: Grant): Run | undefined {
    if (!this.#move('START')) return undefined
    const { memory } = this
    Object.assign(memory, { from: memory.upTo, upTo: memory.updates.length, startedAt: now, attempt: 0 })
    return this.restart(grant)
  }

  restart(grant: Grant): Run {
    const { updates, from, upTo, startedAt, receipts } = this.memory
    const item = updates.slice(0, upTo)
    const id = `run-${item.at(-1)?.id}`
    const standsFor = idsOf(item.slice(from))
    this.#record({ type: 'run', run: id, sees: idsOf(item), standsFor })
    const attempt = ++this.memory.attempt
    return {
      id,
      attempt,
      startedAt,
      grant,
      item,
      standsFor,
      receipts: [...receipts],
      canSteer: this.#item?.cannotSteer !== true,
    }
  }

  /** Notes which updates a model request holds, and returns them. */
  show(texts: readonly string[]): string[] {
    const updates = idsOf(this.memory.updates).filter(isIn(texts.flatMap(namesIn)))
    this.#record({ type: 'shown', updates })
    return updates
  }

  perform(op: Op): OpAnswer {
    const { updates, upTo, losses } = this.memory
    if (op.type === 'poll') {
      const found = this.#item?.blind ? [] : updates.slice(upTo)
      this.#record({ type: 'poll', found: idsOf(found), deadline: op.deadline })
      return { updates: found }
    }
    if (op.type === 'policy') {
      const allowed = op.sender !== REFUSED_SENDER
      this.#record({ type: 'policy', sender: op.sender, allowed })
      return { allowed }
    }
    if (op.type === 'steer') {
      this.#record({ type: 'steer', sender: op.input.sender, updates: op.updates, deadline: op.deadline })
      return { lose: op.updates.map((id) => (Object.hasOwn(losses, id) ? losses[id] : undefined)).find(Boolean) }
    }
    if (op.type === 'work') this.#record({ type: 'work', session: op.input.session, deadline: op.deadline })
    else if (op.type === 'publish')
      this.#record({ type: 'publish', reflects: idsOf(updates).filter(isIn(reflectedIn(op.output))) })
    else if (op.type === 'receipt') this.#writeReceipt({ by: 'runner', covers: op.covers })
    else this.#record(op)
    if (op.type === 'finish') this.#move('FINISH')
    return {}
  }

  #writeReceipt(receipt: SkipReceipt): void {
    const others = this.memory.receipts.filter(
      ({ by, covers }) => by !== receipt.by || covers.join() !== receipt.covers.join(),
    )
    this.memory.receipts = [...others, receipt]
    this.#record({ type: 'receipt', ...receipt })
  }

  /** Returns whether a run is to start. */
  #move(event: 'EVENT' | 'START' | 'FINISH'): boolean {
    const move = slotChart.stateAt(this.memory.slot).next(event, NO_FACTS, undefined)
    this.memory.slot = move.to.index
    return move.actions.length > 0
  }
}
