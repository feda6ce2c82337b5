import { Chart } from '../chart.ts'
import { APPLIED, INPUT, JOINED, REJECTED, SETTLED } from '../records.ts'

export type InputEvent =
  | 'ARRIVE' // the first call with this id
  | 'RESEND' // the same id, payload and sender again
  | 'CLASH' // the same id with anything else
  | 'RECOVER' // recovery finds the input in the log
  | 'ADMIT'
  | 'STEER'
  | 'REJECT'
  | 'APPLY'
  | 'JOIN'
  | 'SETTLE'
  | 'LOGGED' // the input record alone is acknowledged
  | 'DURABLE' // the outcome is acknowledged
  | 'WRITE_FAILED'

export type InputAction =
  | 'decide'
  | 'logInput'
  | 'logRejection'
  | 'logApplied'
  | 'logJoined'
  | 'logSettled'
  | 'awaitLogged'
  | 'awaitDurable'
  | 'ignoreWriteFailure'
  | 'answer'
  | 'answerDuplicate'
  | 'answerConflict'
  | 'answerError'
  | 'holdRepeat'
  | 'releaseRepeats'
  | 'failRepeats'

export type InputChart = Chart<InputEvent, never, InputAction>

const apply = { target: 'running', actions: 'logApplied' } as const
const join = { target: 'joined', actions: 'logJoined' } as const
const settle = { target: 'settled', actions: 'logSettled' } as const
const write = { target: 'writing', actions: 'awaitDurable' } as const
const hold = { actions: 'holdRepeat' } as const

/**
 * The life of one input. What is decided, what is durable and what the sender was told are three regions, because
 * they move independently. Here the decision comes first, and one append holds the input with its outcome.
 */
export const inputChart: InputChart = new Chart<InputEvent, never, InputAction>({
  id: 'input',
  type: 'parallel',
  states: {
    fate: {
      initial: 'absent',
      states: {
        absent: { on: { ARRIVE: { target: 'pending', actions: 'decide' }, RECOVER: { target: 'recovered' } } },
        pending: {
          on: {
            ADMIT: { target: 'admitted', actions: 'logInput' },
            STEER: { target: 'steered', actions: 'logInput' },
            REJECT: { target: 'rejected', actions: ['logInput', 'logRejection'] },
          },
        },
        admitted: { on: { APPLY: apply, SETTLE: settle } },
        steered: { on: { JOIN: join, APPLY: apply, SETTLE: settle } },
        // Recovery makes no admission checks: an input with no outcome in the log is work to do.
        recovered: {
          on: { JOIN: join, APPLY: apply, SETTLE: settle, REJECT: { target: 'rejected', actions: 'logRejection' } },
        },
        running: { on: { APPLY: { actions: 'logApplied' }, SETTLE: settle } },
        joined: { on: { SETTLE: settle } },
        rejected: {},
        settled: {},
      },
    },
    log: {
      initial: 'unwritten',
      states: {
        unwritten: { on: { ADMIT: write, STEER: write, REJECT: write, RECOVER: { target: 'durable' } } },
        writing: {
          on: {
            DURABLE: { target: 'durable', actions: 'releaseRepeats' },
            WRITE_FAILED: { actions: 'failRepeats' },
            RESEND: hold,
            CLASH: hold,
          },
        },
        durable: { on: { RESEND: { actions: 'answerDuplicate' }, CLASH: { actions: 'answerConflict' } } },
      },
    },
    sender: {
      initial: 'unknown',
      states: {
        unknown: { on: { ARRIVE: { target: 'waiting' } } },
        waiting: {
          on: {
            DURABLE: { target: 'receipted', actions: 'answer' },
            WRITE_FAILED: { target: 'errored', actions: 'answerError' },
          },
        },
        receipted: {},
        errored: {},
      },
    },
  },
})

/** The event that a record stands for, when a log is folded through the chart. */
export const EVENT_OF_RECORD: ReadonlyMap<string, InputEvent> = new Map([
  [INPUT, 'RECOVER'],
  [REJECTED, 'REJECT'],
  [APPLIED, 'APPLY'],
  [JOINED, 'JOIN'],
  [SETTLED, 'SETTLE'],
])

export const NO_FACTS: Readonly<Record<never, never>> = {}
