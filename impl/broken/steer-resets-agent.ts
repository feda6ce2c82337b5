import { widenedFrom } from '../../model/charts/capability.ts'
import type { Variant } from '../design.ts'

export const steerResetsAgent: Variant = {
  says: 'A steer that names no settings puts the run back on the defaults, which are wider.',
  breaks: 'steer-is-content',
  capabilityChart: widenedFrom('granted', () => ({ STEER: { guard: 'asksForNothing', target: 'default' } })),
}
