import type { Variant } from '../design.ts'
import { steeringRunner } from '../runner/design.ts'

export const forgedReceipt: Variant = {
  says: 'Anyone who can comment can write the receipt that makes the queued run skip.',
  breaks: 'skip-needs-receipt',
  runner: { ...steeringRunner, parts: { ...steeringRunner.parts, trusts: () => true } },
}
