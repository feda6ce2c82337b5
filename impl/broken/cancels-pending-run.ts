import type { Variant } from '../design.ts'
import { runActions, steeringRunner } from '../runner/design.ts'

export const cancelsPendingRun: Variant = {
  says: 'A run cancels the pending run, and writes no receipt.',
  breaks: 'run-only-polls',
  runner: {
    ...steeringRunner,
    actions: { ...runActions, writeReceipt: ({ io }) => io.ask({ type: 'dispatch', action: 'cancel' }) },
  },
}
