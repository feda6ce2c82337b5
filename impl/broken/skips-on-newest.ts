import type { Variant } from '../design.ts'
import { runFacts, steeringRunner } from '../runner/design.ts'

export const skipsOnNewest: Variant = {
  says: 'A queued run skips if a receipt covers its own event, whatever became of those whose runs it replaced.',
  breaks: 'skip-needs-receipt',
  runner: {
    ...steeringRunner,
    facts: {
      ...runFacts,
      receiptCoversRun: ({ memory: { run }, design }) =>
        run.receipts.some(
          (receipt) => design.parts.trusts(receipt) && receipt.covers.includes(run.item.at(-1)?.id ?? ''),
        ),
    },
  },
}
