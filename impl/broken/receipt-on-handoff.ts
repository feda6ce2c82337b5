import { idsOf } from '../../model/identity.ts'
import type { Variant } from '../design.ts'
import { runActions, steeringRunner } from '../runner/design.ts'

export const receiptOnHandoff: Variant = {
  says: 'The receipt lists a steer that was handed over and never acknowledged.',
  breaks: 'update-is-never-lost',
  runner: {
    ...steeringRunner,
    actions: {
      ...runActions,
      handOver(runner) {
        const { memory } = runner
        memory.absorbed = [...memory.absorbed, ...idsOf(memory.sending?.updates ?? [])]
        runActions.handOver(runner)
      },
    },
  },
}
