import type { Variant } from '../design.ts'
import { steeringRunner } from '../runner/design.ts'

export const neverSkips: Variant = {
  says: 'The queued run takes no notice of receipts.',
  breaks: 'burst-costs-one-follow-up',
  runner: { ...steeringRunner, parts: { ...steeringRunner.parts, trusts: () => false } },
}
