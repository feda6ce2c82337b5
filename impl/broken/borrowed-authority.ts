import type { Variant } from '../design.ts'
import { steeringRunner } from '../runner/design.ts'

export const borrowedAuthority: Variant = {
  says: "A steer from a refused sender is handled under the run's starter.",
  breaks: 'steer-needs-provenance',
  runner: { ...steeringRunner, parts: { ...steeringRunner.parts, provenance: (_update, starter) => starter.sender } },
}
