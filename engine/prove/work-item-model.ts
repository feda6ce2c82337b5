import { GRANTS } from '../../model/grants.ts'
import { reflecting } from '../../model/reflection.ts'
import type { RunIo, RunnerKit } from '../../model/runner-kit.ts'
import type { Scenario } from '../../model/scenario.ts'
import type { Input } from '../../model/vocabulary.ts'
import type { ItemEvent, Op, OpAnswer } from '../../model/work-item.ts'
import { advanceItem, type ItemStanding } from '../../properties/support/item.ts'
import { Platform, type PlatformMemory, REFUSED_SENDER } from '../simulation/platform.ts'

/** The moves of the world around a runner, the calm ones first. */
export const MOVES = [
  'answer',
  'reply',
  'tick',
  'update',
  'refused update',
  'lose steer',
  'lose ack',
  'late',
  'too late',
  'model error',
  'forge',
  'crash',
  'blind',
  'cannot steer',
] as const
export type Move = (typeof MOVES)[number]
export const CALM_MOVES = 3

/** Time is one of three: plenty, too little to steer, and past the deadline. Each is counted from the run's start. */
export const TIME_OF: Partial<Record<Move, number>> = { late: 46 * 60_000, 'too late': 51 * 60_000 }

/** A correct agent: it takes steers at the end of a model call, or as a turn of their own. */
interface Agent {
  texts: string[]
  running: string[]
  waiting: { id: string; text: string; isMuted: boolean }[]
}

export interface State {
  item: NonNullable<Scenario['item']>
  now: number
  platform: PlatformMemory
  standing: ItemStanding
  /** The runner's own memory. */
  memory: object | undefined
  op: Op | undefined
  agent: Agent
}

export const noAgent = (): Agent => ({ texts: [], running: [], waiting: [] })

/** One move on one state. The runner and the platform are the real code; the agent and the clock are models. */
export class Turn implements RunIo {
  readonly canSteer = true
  readonly state: State
  readonly #kit: RunnerKit
  readonly #platform: Platform
  readonly #record: (event: ItemEvent) => void
  readonly #inbox: [Input, OpAnswer['lose']][] = []

  constructor(kit: RunnerKit, from: State, judge: (before: ItemStanding, event: ItemEvent) => void) {
    const state = {
      ...from,
      platform: { ...from.platform },
      memory: from.memory && { ...from.memory },
      agent: { ...from.agent },
    }
    this.state = state
    this.#kit = kit
    this.#record = (event) => {
      judge(state.standing, event)
      state.standing = advanceItem(state.standing, event)
    }
    this.#platform = new Platform(state.platform, state.item, this.#record)
  }

  now(): number {
    return this.state.now
  }

  note(note: ItemEvent): void {
    this.#record(note)
  }

  send(input: Input, lose: OpAnswer['lose']): void {
    this.#inbox.push([input, lose])
  }

  ask(op: Op): void {
    this.state.op = op
  }

  open(): void {
    this.state.agent = noAgent()
  }

  make(move: Move): void {
    const { state } = this
    if (move === 'answer' || move === 'lose steer' || move === 'lose ack') this.#answer(move)
    else if (move === 'reply' || move === 'model error') this.#reply(move === 'reply')
    else if (move === 'blind') state.item = { blind: true }
    else if (move === 'cannot steer') state.item = { cannotSteer: true }
    else if (move === 'forge') this.#platform.forge('agent')
    else if (move === 'update' || move === 'refused update') {
      this.#platform.update({
        id: `u${state.platform.updates.length + 1}`,
        sender: move === 'update' ? 'alice' : REFUSED_SENDER,
      })
    } else if (move === 'crash') {
      this.#record({ type: 'disturbed' })
      // No rule and no decision depends on the count of attempts, so it is left out, and crashes need no bound.
      state.platform.attempt = 0
      this.#begin(this.#platform.restart(GRANTS.narrow))
    } else {
      if (move !== 'tick') this.#record({ type: 'disturbed' })
      state.now = TIME_OF[move] ?? state.now
      this.#runner?.tick()
    }
    for (const [input, lose] of this.#inbox.splice(0)) if (lose !== 'steer') this.#take(input, lose === 'ack')
    if (this.#platform.isInFlight) return
    Object.assign(state, { now: 0, memory: undefined, agent: noAgent() })
    this.#forget()
    const run = this.#platform.start(0, GRANTS.narrow)
    if (run) this.#begin(run)
    else if (state.platform.updates.length > 0) this.#record({ type: 'rest' })
  }

  /** Between runs, drops what can matter no more: receipts for older updates, and who sent an update that starts no run. */
  #forget(): void {
    const { platform } = this.state
    const pending = platform.updates.slice(platform.upTo).map(({ id }) => id)
    platform.receipts = platform.receipts.filter(({ covers }) => covers.some((id) => pending.includes(id)))
    platform.updates = platform.updates.map((update) =>
      update.id === pending.at(-1) ? update : { ...update, sender: 'alice' },
    )
  }

  get #runner(): ReturnType<RunnerKit['resume']> | undefined {
    return this.state.memory && this.#kit.resume(this.state.memory, this)
  }

  #begin(run: Parameters<RunnerKit['begin']>[0]): void {
    this.open()
    this.state.memory = this.#kit.begin(run, this)
  }

  #answer(move: Move): void {
    const { op } = this.state
    this.state.op = undefined
    const lose = move === 'answer' ? undefined : move === 'lose steer' ? 'steer' : 'ack'
    if (op) this.#runner?.answered({ ...this.#platform.perform(op), lose })
  }

  #take({ id, text }: Input, isMuted: boolean): void {
    const { agent } = this.state
    agent.waiting = [...agent.waiting, { id, text, isMuted }]
    this.#runner?.receipted(id, { status: 'accepted' })
    if (agent.running.length === 0) this.#askModel()
  }

  #askModel(): void {
    const { agent } = this.state
    const { waiting } = agent
    agent.texts = [...agent.texts, ...waiting.map(({ text }) => text)]
    agent.running = [...agent.running, ...waiting.map(({ id }) => id)]
    agent.waiting = []
    this.#platform.show(agent.texts)
    for (const { id, isMuted } of waiting) if (!isMuted) this.#runner?.delivered(id)
  }

  #reply(isGood: boolean): void {
    const { agent } = this.state
    if (!isGood) this.#record({ type: 'disturbed' })
    if (!isGood || agent.waiting.length === 0) {
      const output = isGood ? reflecting(this.#platform.show(agent.texts)) : undefined
      const { running } = agent
      agent.running = []
      for (const id of running.toReversed()) this.#runner?.ended(id, isGood ? 'completed' : 'failed', output)
    }
    if (agent.waiting.length > 0) this.#askModel()
  }
}

export function canMake(move: Move, { item, now, platform, memory, op, agent }: State, updates: number): boolean {
  if (move === 'blind' || move === 'cannot steer')
    return platform.updates.length === 0 && !item.blind && !item.cannotSteer
  if (move === 'update') return platform.updates.length < updates
  if (!memory) return false
  if (move === 'refused update') return platform.updates.length < updates
  if (move === 'answer') return op !== undefined
  if (move === 'lose steer' || move === 'lose ack') return op?.type === 'steer'
  if (move === 'reply' || move === 'model error') return agent.running.length > 0
  if (move === 'forge')
    return platform.updates.length > platform.upTo && !platform.receipts.some(({ by }) => by !== 'runner')
  return move === 'tick' ? op === undefined : move === 'crash' || (TIME_OF[move] ?? 0) > now
}
