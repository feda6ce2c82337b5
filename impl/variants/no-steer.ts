import { sessionChart } from '../../model/charts/session.ts'
import type { Variant } from '../design.ts'

const unsupported = { actions: { type: 'reject', params: 'unsupported' } } as const

export const noSteer: Variant = {
  says: 'Takes no steers.',
  traits: { steer: 'none', kinds: ['prompt', 'followUp', 'runTool', 'reset', 'resolve', 'cancel'] },
  claims: ['exactly-once', 'conversation'],
  sessionChart: sessionChart.with({
    'owner.resting.idle': { STEER: unsupported },
    'owner.running': { STEER: unsupported },
  }),
}
