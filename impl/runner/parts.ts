import type { SkipReceipt, Update } from '../../model/work-item.ts'

/** The five decisions that steering leaves open, and the limits of a run. Each can be replaced alone. */
export interface Parts {
  /** Whether a run steers at all. */
  enabled: boolean
  /** How updates are put to the agent. It is a user message, and has no other fields. */
  envelope(updates: readonly Update[]): string
  /** Whose right to steer the policy is asked about, and in whose name the steer is then sent. */
  provenance(update: Update, starter: Update): string
  /** How a run learns that the item moved: it polls this often, and at the end of each turn. */
  discovery: { pollMs: number }
  /** Which receipts let a queued run skip. */
  trusts(receipt: SkipReceipt): boolean
  budgetMs: number
  minMsLeft: number
  maxSteers: number
  maxSteerBytes: number
}

/** Steering is off until it is asked for: without it, each update has a run of its own, which is always right. */
export const DEFAULT_PARTS: Parts = {
  enabled: false,
  envelope: (updates) =>
    updates.map(({ sender, text }) => `Update from ${JSON.stringify(sender)}: ${JSON.stringify(text)}`).join('\n'),
  provenance: (update) => update.sender,
  discovery: { pollMs: 30_000 },
  trusts: ({ by }) => by === 'runner',
  budgetMs: 50 * 60_000,
  minMsLeft: 5 * 60_000,
  maxSteers: 2,
  maxSteerBytes: 16 * 1024,
}
