import { Chart } from '../chart.ts'

export type CallEvent =
  | 'CALL' // the model, or a runTool, has made it
  | 'ALLOW'
  | 'DENY'
  | 'STEER' // a steer arrives in its session
  | 'RETRY' // recovery goes on with a turn that a crash cut off
  | 'DISPATCH' // what does the host do about it now?

export type CallGuard = 'isNotGranted' | 'isForClient' | 'needsApproval' | 'startsAgent' | 'isNamed'
export type CallAction = 'run' | 'delegate' | 'report'

export type CallChart = Chart<CallEvent, CallGuard, CallAction>

const report = (result: string) => ({ on: { DISPATCH: { actions: { type: 'report', params: result } } } }) as const

/**
 * One tool call, until it has a result. A crash may fall after its effect, so one that could have run is never run again.
 * A steer has no transition: it is no approval.
 */
export const callChart: CallChart = new Chart<CallEvent, CallGuard, CallAction>({
  id: 'call',
  initial: 'made',
  states: {
    made: {
      on: {
        CALL: [
          { guard: 'isNotGranted', target: 'refused' },
          { guard: 'isForClient', target: 'withClient' },
          { guard: 'needsApproval', target: 'asking' },
          { target: 'ready' },
        ],
      },
    },
    ready: {
      on: {
        DISPATCH: [{ guard: 'startsAgent', actions: 'delegate' }, { actions: 'run' }],
        RETRY: { target: 'cutOff' },
      },
    },
    asking: { on: { ALLOW: { guard: 'isNamed', target: 'allowed' }, DENY: { guard: 'isNamed', target: 'denied' } } },
    allowed: { on: { DISPATCH: { actions: 'run' }, RETRY: { target: 'cutOff' } } },
    withClient: {},
    refused: report('error: the tool is not allowed'),
    denied: report('error: the call was denied'),
    cutOff: report('unknown: the host stopped'),
  },
})
