import { type InputChart, inputChart } from './input.ts'

/** The mitigation: the input is logged first and decided after. A rejection is a second append, which is awaited. */
export const awaitedChart = (): InputChart =>
  inputChart.with({
    'fate.absent': { ARRIVE: { target: 'pending', actions: ['logInput', 'awaitLogged'] } },
    'fate.pending': {
      LOGGED: { actions: 'decide' },
      ADMIT: { target: 'admitted' },
      STEER: { target: 'steered' },
      REJECT: { target: 'rejected', actions: 'logRejection' },
    },
    'log.unwritten': {
      RESEND: { actions: 'holdRepeat' },
      CLASH: { actions: 'holdRepeat' },
      WRITE_FAILED: { actions: 'failRepeats' },
    },
  })

/** The bug: as above, but the sender is answered at once, and nobody looks at how the second append ends. */
export const splitChart = (): InputChart =>
  awaitedChart().with({
    'log.unwritten': { REJECT: { target: 'durable', actions: ['ignoreWriteFailure', 'releaseRepeats'] } },
    'sender.waiting': { REJECT: { target: 'receipted', actions: 'answer' } },
  })
