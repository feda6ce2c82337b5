import type { RunAction, RunChart, RunEvent, RunGuard } from '../../model/charts/work-item.ts'
import type { RunIo, RunnerKit } from '../../model/runner-kit.ts'
import type { Input, Outcome, Receipt } from '../../model/vocabulary.ts'
import type { OpAnswer, Run, Update } from '../../model/work-item.ts'
import type { Parts } from './parts.ts'

export interface RunnerDesign {
  chart: RunChart
  facts: Record<RunGuard, (runner: Runner) => boolean>
  actions: Record<RunAction, (runner: Runner, param?: string) => void>
  parts: Parts
}

/** All that a run remembers. It is plain data whose fields are replaced and never changed, so a search can copy it. */
export interface RunMemory {
  /** Its place in the chart. */
  state: number
  run: Run
  deadline: number
  /** Found by a poll, and neither absorbed nor left to the queued run. */
  fresh: readonly Update[]
  /** The updates that have been absorbed or left. */
  decided: readonly string[]
  absorbed: readonly string[]
  steers: number
  /** The prompt or steer that was last announced, and the updates in it. */
  sending: { input: Input; updates: readonly Update[] } | undefined
  /** The inputs that the agent has taken and not ended. */
  open: readonly string[]
  /** A turn has ended since the last poll began. */
  isPollStale: boolean
  hasFailed: boolean
  output: string
}

/** One attempt at a run. It sends events to the run chart, and runs the actions that come back. */
export class Runner {
  readonly design: RunnerDesign
  readonly io: RunIo
  readonly memory: RunMemory
  /** The platform's answer, while the chart handles it. */
  answer: OpAnswer = {}
  readonly #took: (transitions: readonly string[]) => void

  constructor(design: RunnerDesign, io: RunIo, memory: RunMemory, took: (transitions: readonly string[]) => void) {
    this.design = design
    this.io = io
    this.memory = memory
    this.#took = took
  }

  send(event: RunEvent): void {
    const { chart, facts, actions } = this.design
    const move = chart.stateAt(this.memory.state).next(event, facts, this as Runner)
    this.memory.state = move.to.index
    this.#took(move.transitions)
    for (const { type, param } of move.actions) actions[type](this, param)
  }

  answered(answer: OpAnswer): void {
    this.answer = answer
    this.send('ANSWER')
  }

  /** It is time to poll. */
  tick(): void {
    this.send('TICK')
  }

  /** `undefined`: the call failed. */
  receipted(inputId: string, receipt: Receipt | undefined): void {
    const { memory } = this
    const isTaken = receipt !== undefined && receipt.status !== 'rejected' && receipt.status !== 'conflict'
    if (memory.open.includes(inputId)) {
      if (!isTaken) this.ended(inputId, 'failed')
    } else if (inputId === memory.sending?.input.id && memory.sending.input.kind === 'steer') {
      if (isTaken) memory.open = [...memory.open, inputId]
      else this.send('REFUSED')
    }
  }

  delivered(inputId: string): void {
    const { memory } = this
    if (inputId !== memory.sending?.input.id || memory.sending.input.kind !== 'steer') return
    if (!memory.open.includes(inputId)) memory.open = [...memory.open, inputId]
    this.send('DELIVERED')
  }

  ended(inputId: string, outcome: Outcome, output = ''): void {
    const { memory } = this
    if (!memory.open.includes(inputId)) return
    memory.open = memory.open.filter((id) => id !== inputId)
    memory.output = output
    memory.hasFailed ||= outcome !== 'completed'
    memory.isPollStale = true
    this.send('TURN_END')
  }
}

/** The deadline counts from the run's first start, so no restart moves it. */
export const memoryFor = (run: Run, { chart, parts }: RunnerDesign): RunMemory => ({
  state: chart.initial.index,
  run,
  deadline: run.startedAt + parts.budgetMs,
  fresh: [],
  decided: [],
  absorbed: [],
  steers: 0,
  sending: undefined,
  open: [],
  isPollStale: false,
  hasFailed: false,
  output: '',
})

const unobserved = (): void => {}

export const kitFor = (design: RunnerDesign): RunnerKit => ({
  begin(run, io) {
    const runner = new Runner(design, io, memoryFor(run, design), unobserved)
    runner.send('RUN')
    return runner.memory
  },
  resume: (memory, io) => new Runner(design, io, memory as RunMemory, unobserved),
})
