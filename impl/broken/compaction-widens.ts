import { widenedFrom } from '../../model/charts/capability.ts'
import type { Variant } from '../design.ts'

export const compactionWidens: Variant = {
  says: 'A compaction builds the session anew from the defaults.',
  breaks: 'grant-is-kept',
  capabilityChart: widenedFrom('granted', () => ({ COMPACT: { target: 'default' } })),
}
