import type { Variant } from '../design.ts'
import { runActions, steeringRunner } from '../runner/design.ts'

export const receiptBeforeOutput: Variant = {
  says: 'The receipt is written before the output is published.',
  breaks: 'update-is-never-lost',
  runner: {
    ...steeringRunner,
    actions: {
      ...runActions,
      publish: runActions.writeReceipt,
      writeReceipt: runActions.publish,
    },
  },
}
