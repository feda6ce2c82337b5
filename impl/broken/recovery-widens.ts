import { widenedFrom } from '../../model/charts/capability.ts'
import type { Variant } from '../design.ts'

export const recoveryWidens: Variant = {
  says: 'Recovery rebuilds a steered run from the defaults, not from what it was granted.',
  breaks: 'steer-is-content',
  capabilityChart: widenedFrom('granted', () => ({ RETRY: { guard: 'wasSteered', target: 'default' } })),
}
