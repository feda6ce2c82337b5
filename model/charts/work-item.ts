import { Chart, type TransitionConfig } from '../chart.ts'
import type { Fallback } from '../work-item.ts'

/** The platform's side of a work item: one run in flight, and one slot for the run that waits. */
export const slotChart = new Chart<'EVENT' | 'START' | 'FINISH', never, 'startRun'>({
  id: 'slot',
  initial: 'idle',
  states: {
    idle: { on: { EVENT: { target: 'pending' } } },
    // A newer event's run replaces the one in the slot, so an event changes nothing where a run is pending.
    pending: { on: { START: { target: 'inFlight', actions: 'startRun' } } },
    inFlight: { on: { EVENT: { target: 'inFlightAndPending' }, FINISH: { target: 'idle' } } },
    inFlightAndPending: { on: { FINISH: { target: 'pending' } } },
  },
})

export type RunEvent =
  | 'RUN' // the platform starts the run
  | 'ANSWER' // the platform answers what the run last asked
  | 'NEXT' // the run needs its next move
  | 'TICK' // time to poll
  | 'TURN_END'
  | 'DELIVERED' // the runtime acknowledges the steer
  | 'REFUSED' // the runtime rejects the steer

export type RunGuard =
  | 'receiptCoversRun'
  | 'pastDeadline'
  | 'agentFailed'
  | 'agentIdle'
  | 'pollIsStale'
  | 'isDone'
  | 'nothingNew'
  | 'cannotSteer'
  | 'capReached'
  | 'noTimeLeft'
  | 'tooLarge'
  | 'provenanceRefused'

export type RunAction =
  | 'announceWork'
  | 'startAgent'
  | 'poll'
  | 'notePoll'
  | 'next'
  | 'fallBack'
  | 'askPolicy'
  | 'announceSteer'
  | 'handOver'
  | 'absorb'
  | 'publish'
  | 'writeReceipt'
  | 'finish'

export type RunChart = Chart<RunEvent, RunGuard, RunAction>
type Transition = TransitionConfig<RunGuard, RunAction>

/** Each way that a steer can fail ends the same: the update is left to the queued run. */
const fallBack = (reason: Fallback): Transition => ({
  target: '#choosing',
  actions: [{ type: 'fallBack', params: reason }, 'next'],
})
export const finish = (outcome: string): Transition => ({
  target: '#finished',
  actions: { type: 'finish', params: outcome },
})
const expire: Transition = { guard: 'pastDeadline', ...finish('failed') }
const poll: Transition = { target: 'polling', actions: 'poll' }

/** One run of a work item, from the slot to its skip receipt, with the way of each steer in between. */
export const runChart: RunChart = new Chart<RunEvent, RunGuard, RunAction>({
  id: 'run',
  initial: 'pending',
  states: {
    pending: {
      on: {
        RUN: [
          { guard: 'receiptCoversRun', ...finish('skipped') },
          expire,
          { target: 'starting', actions: 'announceWork' },
        ],
      },
    },
    starting: { on: { ANSWER: { target: 'inFlight', actions: 'startAgent' } } },
    inFlight: {
      initial: 'watching',
      states: {
        watching: { on: { TICK: [expire, poll], TURN_END: poll } },
        polling: { on: { ANSWER: { target: 'choosing', actions: ['notePoll', 'next'] } } },
        choosing: {
          id: 'choosing',
          on: {
            NEXT: [
              { guard: 'agentFailed', ...finish('failed') },
              { guard: 'pollIsStale', ...poll },
              { guard: 'isDone', target: '#publishing', actions: 'publish' },
              { guard: 'nothingNew', target: 'watching' },
              { guard: 'cannotSteer', ...fallBack('cannot-steer') },
              { guard: 'capReached', ...fallBack('cap-reached') },
              { guard: 'noTimeLeft', ...fallBack('no-time') },
              { guard: 'tooLarge', ...fallBack('too-large') },
              { target: 'asking', actions: 'askPolicy' },
            ],
          },
        },
        asking: {
          on: {
            ANSWER: [
              { guard: 'provenanceRefused', ...fallBack('provenance-refused') },
              { target: 'handing', actions: 'announceSteer' },
            ],
          },
        },
        handing: { on: { ANSWER: { target: 'awaitingAck', actions: 'handOver' } } },
        // To hand a steer over is not to have it acknowledged.
        awaitingAck: {
          on: {
            DELIVERED: { target: 'choosing', actions: ['absorb', 'next'] },
            REFUSED: fallBack('no-ack'),
            TICK: [expire, { guard: 'agentIdle', ...fallBack('no-ack') }],
          },
        },
      },
    },
    publishing: { id: 'publishing', on: { ANSWER: { target: 'receipting', actions: 'writeReceipt' } } },
    receipting: { on: { ANSWER: finish('worked') } },
    finished: { id: 'finished' },
  },
})
