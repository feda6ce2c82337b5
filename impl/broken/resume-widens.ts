import { widenedFrom } from '../../model/charts/capability.ts'
import type { Variant } from '../design.ts'

export const resumeWidens: Variant = {
  says: 'A session that is loaded from its log gets the defaults, not its grant.',
  breaks: 'grant-is-kept',
  capabilityChart: widenedFrom('none', () => ({
    OPEN: [{ guard: 'hasLog', target: 'default' }, { target: 'granted' }],
  })),
}
