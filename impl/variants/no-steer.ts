import { sessionChart } from '../../model/charts/session.ts'
import type { Variant } from '../design.ts'

const unsupported = { actions: { type: 'reject', params: 'unsupported' } } as const

export const noSteer: Variant = {
  says: 'Takes no steers.',
  traits: { steer: 'none', kinds: ['prompt', 'followUp', 'runTool', 'reset', 'resolve', 'cancel'] },
  claims: [
    'rejected-never-runs',
    'requests-are-well-formed',
    'right-target',
    'order-is-kept',
    'receipt-is-durable',
    'accepted-is-not-lost',
    'recovery-converges',
    'resend-is-duplicate',
    'delivered-once',
  ],
  sessionChart: sessionChart.with({
    'owner.resting.idle': { STEER: unsupported },
    'owner.running': { STEER: unsupported },
  }),
}
