import type { RunnerKit } from '../../model/runner-kit.ts'
import type { Scenario, Step } from '../../model/scenario.ts'
import type { ItemEvent } from '../../model/work-item.ts'
import { type ItemStanding, NEW_ITEM } from '../../properties/support/item.ts'
import type { Rule } from '../../properties/support/rule.ts'
import { emptyPlatform, REFUSED_SENDER } from '../simulation/platform.ts'
import { PackedSet } from './packed-set.ts'
import { Parts } from './parts.ts'
import type { Reporter, Space } from './space.ts'
import { CALM_MOVES, canMake, MOVES, type Move, noAgent, type State, TIME_OF, Turn } from './work-item-model.ts'

const POLL_MS = 30_000
const PARTS = ['item', 'platform', 'standing', 'memory', 'op', 'agent'] as const

export class WorkItemSpace implements Space {
  readonly name = 'work item'
  readonly bounds: string
  readonly #kit: RunnerKit
  readonly #updates: number
  readonly #rules: readonly Rule[]
  readonly #parts = new Parts()
  readonly #states = new PackedSet(PARTS.length + 1)
  readonly #from = new Int32Array(PARTS.length + 1)
  readonly #row = new Int32Array(PARTS.length + 1)

  constructor(kit: RunnerKit, updates: number, rules: readonly Rule[]) {
    this.bounds = `up to ${updates} updates from an allowed and a refused sender; any number of crashes, model errors, and lost steers and acknowledgements; one forged receipt at a time; a correct agent`
    this.#kit = kit
    this.#updates = updates
    this.#rules = rules.filter(({ checkItem }) => checkItem)
    this.#number({
      item: {},
      now: 0,
      platform: emptyPlatform(),
      standing: NEW_ITEM,
      memory: undefined,
      op: undefined,
      agent: noAgent(),
    })
  }

  get size(): number {
    return this.#states.size
  }

  expand(index: number, report: Reporter): void {
    const from = this.#state(index)
    const judge = (before: ItemStanding, event: ItemEvent): void => {
      for (const { id, checkItem } of this.#rules) {
        const verdict = checkItem?.(before, event)
        if (verdict) report.judged(id, verdict === 'held' ? undefined : verdict.fails)
      }
    }
    if (!from.memory) report.rests(undefined)
    for (const [number, move] of MOVES.entries()) {
      if (!canMake(move, from, this.#updates)) continue
      const turn = new Turn(this.#kit, from, judge)
      turn.make(move)
      report.moved(number, this.#number(turn.state), number < CALM_MOVES)
    }
  }

  scenarioFor(moves: readonly number[]): Scenario {
    let state = this.#state(0)
    const steps: Step[] = []
    // The agent's own appends are no moves here, so they go through before each step.
    const at = 'written'
    for (const move of moves.map((number) => MOVES[number] as Move)) {
      const { op, now, platform } = state
      if (move === 'update' || move === 'refused update') {
        steps.push({
          do: 'update',
          id: `u${platform.updates.length + 1}`,
          at,
          ...(move !== 'update' && { sender: REFUSED_SENDER }),
        })
      } else if (move === 'reply' || move === 'model error')
        steps.push({ do: 'pass', gate: 'model', at, ...(move !== 'reply' && { fail: true }) })
      else if (move === 'forge') steps.push({ do: 'forge', by: 'agent', at })
      else if (move === 'crash') steps.push({ do: 'restart', at })
      else if (move === 'tick' || TIME_OF[move])
        steps.push({ do: 'wait', ms: Math.max(POLL_MS, (TIME_OF[move] ?? 0) - now), at })
      else if (op) {
        const lost =
          move !== 'answer' &&
          op.type === 'steer' &&
          steps.find((step) => step.do === 'update' && step.id === op.updates[0])
        if (lost) Object.assign(lost, { lose: move === 'lose steer' ? 'steer' : 'ack' })
        steps.push({ do: 'pass', gate: 'platform', at })
      }
      const turn = new Turn(this.#kit, state, () => {})
      turn.make(move)
      state = turn.state
    }
    return { steps, item: state.item, narrow: ['main'] }
  }

  #number(state: State): number {
    for (const [at, name] of PARTS.entries()) {
      this.#row[at] = this.#parts.numberOf(state[name], this.#from[at] as number)
    }
    this.#row[PARTS.length] = state.now
    return this.#states.add(this.#row)
  }

  #state(index: number): State {
    this.#states.read(index, this.#from)
    const [item, platform, standing, memory, op, agent] = PARTS.map((_, at) =>
      this.#parts.get(this.#from[at] as number),
    )
    return { item, platform, standing, memory, op, agent, now: this.#from[PARTS.length] } as State
  }
}
