import { Chart, type TransitionConfig } from '../chart.ts'
import type { InputKind, Outcome } from '../vocabulary.ts'

export type SessionEvent =
  | 'ACQUIRED' // this host has taken the lease
  | 'FENCED' // another host has
  | 'WRITE_FAILED'
  | 'CALL'
  | 'TICK'
  | 'RESUME' // go on with what the log left unfinished
  | 'CHECK_MESSAGE'
  | 'CHECK_RESOLVE'
  | 'PROMPT'
  | 'FOLLOW_UP'
  | 'STEER'
  | 'RUN_TOOL'
  | 'RESET'
  | 'RESOLVE'
  | 'CANCEL'
  | 'START' // an input is next in line
  | 'STEP' // the turn needs its next move
  | 'REPLY'
  | 'MODEL_ERROR'
  | 'RESULT'
  | 'SETTLED' // the end of the turn is durable

export type SessionGuard =
  | 'namesAnotherTurn'
  | 'noHumanWait'
  | 'fromOperator'
  | 'alreadyResolved'
  | 'needsAnswer'
  | 'mixesRuns'
  | 'unknownQuestion'
  | 'nothingOpen'
  | 'namesQueuedInput'
  | 'namesThisTurn'
  | 'cannotRun'
  | 'hasToolCalls'
  | 'interruptOpen'
  | 'endsOnInterrupt'
  | 'hasSteers'
  | 'owesReply'
  | 'moreInFlight'
  | 'isTooLong'
  | 'mayRetry'
  | 'outOfAttempts'
  | 'pastDeadline'

export type SessionAction =
  | 'foldLog'
  | 'offer'
  | 'receive'
  | 'failCallers'
  | 'reopen'
  | 'renewLease'
  | 'route'
  | 'admit'
  | 'steer'
  | 'reject'
  | 'cancel'
  | 'startNext'
  | 'apply'
  | 'retry'
  | 'step'
  | 'joinSteers'
  | 'askModel'
  | 'compact'
  | 'logReply'
  | 'dispatchTools'
  | 'logResult'
  | 'endTurn'

export type SessionChart = Chart<SessionEvent, SessionGuard, SessionAction>
type Transition = TransitionConfig<SessionGuard, SessionAction>

export const EVENT_OF_KIND: Readonly<Record<InputKind, SessionEvent>> = {
  prompt: 'PROMPT',
  followUp: 'FOLLOW_UP',
  steer: 'STEER',
  runTool: 'RUN_TOOL',
  reset: 'RESET',
  resolve: 'RESOLVE',
  cancel: 'CANCEL',
}

/** Some kinds pass checks that hold in every state before the state has its say. */
export const FIRST_EVENT_OF_KIND: Readonly<Record<InputKind, SessionEvent>> = {
  ...EVENT_OF_KIND,
  prompt: 'CHECK_MESSAGE',
  followUp: 'CHECK_MESSAGE',
  steer: 'CHECK_MESSAGE',
  resolve: 'CHECK_RESOLVE',
}

const reject = (reason: string): Transition => ({ actions: { type: 'reject', params: reason } })
const end = (outcome: Outcome): Transition => ({ target: '#closing', actions: { type: 'endTurn', params: outcome } })
const start: Transition = { actions: ['admit', 'startNext'] }
const queue: Transition = { actions: 'admit' }
const interrupted: Transition = reject('pending_interrupts')
const expire: Transition = { guard: 'pastDeadline', ...end('failed') }

/** One session, as one host sees it: who owns it, whether a turn runs, and what each kind of input gets. */
export const sessionChart: SessionChart = new Chart<SessionEvent, SessionGuard, SessionAction>({
  id: 'session',
  initial: 'standby',
  states: {
    standby: { on: { ACQUIRED: { target: 'owner', actions: 'foldLog' }, CALL: { actions: 'offer' } } },
    owner: {
      initial: 'resting',
      on: {
        CALL: { actions: 'receive' },
        TICK: { actions: 'renewLease' },
        FENCED: { target: 'standby', actions: 'failCallers' },
        WRITE_FAILED: { target: 'standby', actions: ['failCallers', 'reopen'] },
        CHECK_MESSAGE: [
          { guard: 'namesAnotherTurn', ...reject('conflict') },
          { guard: 'noHumanWait', ...reject('no_human_wait') },
          { guard: 'fromOperator', actions: { type: 'route', params: 'RESOLVE' } },
          { actions: 'route' },
        ],
        CHECK_RESOLVE: [
          { guard: 'alreadyResolved', ...reject('conflict') },
          { guard: 'needsAnswer', ...reject('use_answer') },
          { guard: 'mixesRuns', ...reject('mixed_runs') },
          { guard: 'unknownQuestion', ...reject('unknown_question') },
          { guard: 'nothingOpen', ...reject('no_pending_interrupts') },
          { actions: 'route' },
        ],
        CANCEL: [{ guard: 'namesQueuedInput', actions: ['admit', 'cancel'] }, reject('nothing_to_cancel')],
      },
      states: {
        resting: {
          initial: 'idle',
          on: { START: { target: 'running', actions: ['apply', 'step'] }, RESUME: { actions: 'startNext' } },
          states: {
            idle: {
              on: {
                PROMPT: start,
                FOLLOW_UP: start,
                STEER: { actions: ['steer', 'startNext'] },
                RUN_TOOL: start,
                RESET: start,
              },
            },
            waiting: {
              on: {
                PROMPT: interrupted,
                FOLLOW_UP: interrupted,
                STEER: interrupted,
                RUN_TOOL: interrupted,
                RESET: interrupted,
                RESOLVE: start,
              },
            },
          },
        },
        running: {
          initial: 'deciding',
          on: {
            PROMPT: reject('busy'),
            FOLLOW_UP: queue,
            STEER: { actions: 'steer' },
            RUN_TOOL: queue,
            RESET: queue,
            RESOLVE: reject('busy'),
            CANCEL: {
              guard: 'namesThisTurn',
              target: '#closing',
              actions: ['admit', { type: 'endTurn', params: 'aborted' }, 'cancel'],
            },
            SETTLED: [
              { guard: 'interruptOpen', target: 'resting.waiting', actions: 'startNext' },
              { target: 'resting.idle', actions: 'startNext' },
            ],
          },
          states: {
            deciding: {
              on: {
                STEP: [
                  { guard: 'cannotRun', ...end('failed') },
                  { guard: 'hasToolCalls', target: 'acting', actions: 'dispatchTools' },
                  { guard: 'endsOnInterrupt', ...end('interrupted') },
                  { guard: 'hasSteers', target: 'thinking', actions: ['joinSteers', 'askModel'] },
                  { guard: 'owesReply', target: 'thinking', actions: 'askModel' },
                  end('completed'),
                ],
                RESUME: [{ guard: 'outOfAttempts', ...end('failed') }, expire, { actions: ['retry', 'step'] }],
              },
            },
            thinking: {
              on: {
                REPLY: { target: 'deciding', actions: ['logReply', 'step'] },
                MODEL_ERROR: [
                  { guard: 'isTooLong', actions: ['compact', 'askModel'] },
                  { guard: 'mayRetry', actions: 'askModel' },
                  end('failed'),
                ],
                TICK: expire,
              },
            },
            acting: {
              on: {
                RESULT: [
                  { guard: 'moreInFlight', actions: 'logResult' },
                  { target: 'deciding', actions: ['logResult', 'step'] },
                ],
                TICK: expire,
              },
            },
            closing: { id: 'closing' },
          },
        },
      },
    },
  },
})
