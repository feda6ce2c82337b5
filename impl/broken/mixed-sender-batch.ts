import { idsOf } from '../../model/identity.ts'
import type { Variant } from '../design.ts'
import { announce, runActions, steeringRunner } from '../runner/design.ts'

export const mixedSenderBatch: Variant = {
  says: 'One steer carries all that a poll found, and the policy is asked about the first sender only.',
  breaks: 'steer-needs-provenance',
  runner: {
    ...steeringRunner,
    actions: {
      ...runActions,
      announceSteer(runner) {
        const { memory, io } = runner
        memory.steers++
        const input = announce(runner, 'steer', memory.fresh)
        io.ask({ type: 'steer', input, updates: idsOf(memory.fresh), deadline: memory.deadline })
      },
    },
  },
}
