import { widenedFrom } from '../../model/charts/capability.ts'
import type { Variant } from '../design.ts'

export const subAgentWidens: Variant = {
  says: "A sub-agent gets the defaults, not its parent's grant.",
  breaks: 'grant-is-kept',
  capabilityChart: widenedFrom('granted', () => ({ DELEGATE: { target: 'default' } })),
}
