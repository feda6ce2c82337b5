import { acceptedIsAnswered } from './accepted-is-answered.ts'
import { acceptedIsNotLost } from './accepted-is-not-lost.ts'
import { approvalIsExact } from './approval-is-exact.ts'
import { burstCostsOneFollowUp } from './burst-costs-one-follow-up.ts'
import { cancelledStaysCancelled } from './cancelled-stays-cancelled.ts'
import { conversationIsKept } from './conversation-is-kept.ts'
import { crashKeepsRejection } from './crash-keeps-rejection.ts'
import { deliveredOnce } from './delivered-once.ts'
import { deniedNeverRuns } from './denied-never-runs.ts'
import { effectsAtMostOnce } from './effects-at-most-once.ts'
import { effectsDoNotRepeat } from './effects-do-not-repeat.ts'
import { failedWriteIsLoud } from './failed-write-is-loud.ts'
import { finishedToolsAreKept } from './finished-tools-are-kept.ts'
import { followsTheModel } from './follows-the-model.ts'
import { grantIsKept } from './grant-is-kept.ts'
import { noUndecidedRejection } from './no-undecided-rejection.ts'
import { oneWriter } from './one-writer.ts'
import { orderIsKept } from './order-is-kept.ts'
import { outputIsFresh } from './output-is-fresh.ts'
import { receiptIsDurable } from './receipt-is-durable.ts'
import { recoveryConverges } from './recovery-converges.ts'
import { rejectedNeverRuns } from './rejected-never-runs.ts'
import { requestsAreWellFormed } from './requests-are-well-formed.ts'
import { resendIsDuplicate } from './resend-is-duplicate.ts'
import { rightTarget } from './right-target.ts'
import { runOnlyPolls } from './run-only-polls.ts'
import { skipNeedsReceipt } from './skip-needs-receipt.ts'
import { steerIsContent } from './steer-is-content.ts'
import { steerIsUserMessage } from './steer-is-user-message.ts'
import { steerKeepsDeadline } from './steer-keeps-deadline.ts'
import { steerNeedsProvenance } from './steer-needs-provenance.ts'
import { storedStaysStored } from './stored-stays-stored.ts'
import type { Rule } from './support/rule.ts'
import { survivesPowerLoss } from './survives-power-loss.ts'
import { updateIsNeverLost } from './update-is-never-lost.ts'

const core = [
  rejectedNeverRuns,
  steerIsContent,
  steerIsUserMessage,
  requestsAreWellFormed,
  rightTarget,
  orderIsKept,
  grantIsKept,
  deniedNeverRuns,
  approvalIsExact,
]
const durable = [
  ...core,
  receiptIsDurable,
  noUndecidedRejection,
  crashKeepsRejection,
  failedWriteIsLoud,
  acceptedIsNotLost,
  storedStaysStored,
  cancelledStaysCancelled,
  recoveryConverges,
]
const exactlyOnce = [...durable, resendIsDuplicate, deliveredOnce, oneWriter, effectsDoNotRepeat, followsTheModel]
const conversation = [conversationIsKept, finishedToolsAreKept, acceptedIsAnswered]
const workItem = [
  steerNeedsProvenance,
  steerKeepsDeadline,
  updateIsNeverLost,
  skipNeedsReceipt,
  runOnlyPolls,
  outputIsFresh,
  burstCostsOneFollowUp,
]

/** What the claim `all` stands for. To survive a power loss is a promise of its own. */
export const CRASH_RULES: readonly Rule[] = [...exactlyOnce, ...conversation, effectsAtMostOnce, ...workItem]

export const RULES: readonly Rule[] = [...CRASH_RULES, survivesPowerLoss]

/** A profile is a named set of claims. */
export const PROFILES: ReadonlyMap<string, readonly Rule[]> = new Map([
  ['core', core],
  ['durable', durable],
  ['exactly-once', exactlyOnce],
  ['conversation', [...core, ...conversation]],
  ['work-item', [...core, ...workItem]],
  ['power-loss', [...core, survivesPowerLoss]],
])
