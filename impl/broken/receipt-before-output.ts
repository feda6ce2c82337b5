import type { Variant } from '../design.ts'
import { runActions, runFacts, steeringRunner } from '../runner/design.ts'

export const receiptBeforeOutput: Variant = {
  says: 'The receipt is written before the output is published.',
  breaks: 'update-is-never-lost',
  runner: {
    ...steeringRunner,
    actions: {
      ...runActions,
      publish: (runner) =>
        runFacts.absorbedAny(runner) ? runActions.writeReceipt(runner) : runActions.publish(runner),
      writeReceipt: runActions.publish,
    },
  },
}
