import { asksFor, widenedFrom } from '../../model/charts/capability.ts'
import type { Variant } from '../design.ts'

export const steerMergesFields: Variant = {
  says: 'The extra fields of a steer are merged into the run.',
  breaks: 'steer-is-content',
  capabilityChart: widenedFrom('granted', (capability) => ({ STEER: { guard: asksFor(capability), target: 'asked' } })),
}
