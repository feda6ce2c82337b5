import type { Variant } from '../design.ts'
import { abortDropsQueue } from './abort-drops-queue.ts'
import { ackBeforeWrite } from './ack-before-write.ts'
import { approvalCoversAll } from './approval-covers-all.ts'
import { approvalReused } from './approval-reused.ts'
import { approvalSticks } from './approval-sticks.ts'
import { blindRetry } from './blind-retry.ts'
import { borrowedAuthority } from './borrowed-authority.ts'
import { callIdByPosition } from './call-id-by-position.ts'
import { cancelInMemory } from './cancel-in-memory.ts'
import { cancelsPendingRun } from './cancels-pending-run.ts'
import { compactionDropsSteer } from './compaction-drops-steer.ts'
import { compactionForgetsIds } from './compaction-forgets-ids.ts'
import { compactionReruns } from './compaction-reruns.ts'
import { compactionSplitsToolPair } from './compaction-splits-tool-pair.ts'
import { compactionWidens } from './compaction-widens.ts'
import { dedupeByText } from './dedupe-by-text.ts'
import { dedupeInMemory } from './dedupe-in-memory.ts'
import { denialForgotten } from './denial-forgotten.ts'
import { effectRepeated } from './effect-repeated.ts'
import { effectReplayed } from './effect-replayed.ts'
import { endOfTurnGap } from './end-of-turn-gap.ts'
import { forgedReceipt } from './forged-receipt.ts'
import { forgetsReplies } from './forgets-replies.ts'
import { ignoresOtherWriter } from './ignores-other-writer.ts'
import { keepsEmptyReply } from './keeps-empty-reply.ts'
import { landedByLength } from './landed-by-length.ts'
import { lateReplyAdopted } from './late-reply-adopted.ts'
import { mixedSenderBatch } from './mixed-sender-batch.ts'
import { neverSkips } from './never-skips.ts'
import { offerHidesFailure } from './offer-hides-failure.ts'
import { orphanToolCall } from './orphan-tool-call.ts'
import { poisonInput } from './poison-input.ts'
import { publishesTooSoon } from './publishes-too-soon.ts'
import { questionForgotten } from './question-forgotten.ts'
import { receiptBeforeOutput } from './receipt-before-output.ts'
import { receiptOnHandoff } from './receipt-on-handoff.ts'
import { recoveryWidens } from './recovery-widens.ts'
import { rejectionForgotten } from './rejection-forgotten.ts'
import { requeueAtBack } from './requeue-at-back.ts'
import { resetJumpsQueue } from './reset-jumps-queue.ts'
import { resolveAnswersAll } from './resolve-answers-all.ts'
import { restartResetsDeadline } from './restart-resets-deadline.ts'
import { resultsWaitForSiblings } from './results-wait-for-siblings.ts'
import { resumeWidens } from './resume-widens.ts'
import { retryDropsSteer } from './retry-drops-steer.ts'
import { retryKeepsPartialReply } from './retry-keeps-partial-reply.ts'
import { retrySwitchesModel } from './retry-switches-model.ts'
import { runToolSkipsApproval } from './run-tool-skips-approval.ts'
import { settlesTwice } from './settles-twice.ts'
import { sharedQueue } from './shared-queue.ts'
import { skipsOnNewest } from './skips-on-newest.ts'
import { steerApproves } from './steer-approves.ts'
import { steerInSystemPrompt } from './steer-in-system-prompt.ts'
import { steerMergesFields } from './steer-merges-fields.ts'
import { steerResetsAgent } from './steer-resets-agent.ts'
import { steerResetsDeadline } from './steer-resets-deadline.ts'
import { steerSplitsToolPair } from './steer-splits-tool-pair.ts'
import { subAgentOutlivesTurn } from './sub-agent-outlives-turn.ts'
import { subAgentSkipsApproval } from './sub-agent-skips-approval.ts'
import { subAgentStartsOver } from './sub-agent-starts-over.ts'
import { subAgentWidens } from './sub-agent-widens.ts'
import { tornTail } from './torn-tail.ts'
import { turnAbandoned } from './turn-abandoned.ts'
import { zombieWriter } from './zombie-writer.ts'

/** The reference with one thing wrong. The default search must find each. */
export const BROKEN: Readonly<Record<string, Variant>> = {
  'abort-drops-queue': abortDropsQueue,
  'ack-before-write': ackBeforeWrite,
  'approval-covers-all': approvalCoversAll,
  'approval-reused': approvalReused,
  'approval-sticks': approvalSticks,
  'blind-retry': blindRetry,
  'borrowed-authority': borrowedAuthority,
  'call-id-by-position': callIdByPosition,
  'cancel-in-memory': cancelInMemory,
  'cancels-pending-run': cancelsPendingRun,
  'compaction-drops-steer': compactionDropsSteer,
  'compaction-forgets-ids': compactionForgetsIds,
  'compaction-reruns': compactionReruns,
  'compaction-splits-tool-pair': compactionSplitsToolPair,
  'compaction-widens': compactionWidens,
  'dedupe-by-text': dedupeByText,
  'dedupe-in-memory': dedupeInMemory,
  'denial-forgotten': denialForgotten,
  'effect-repeated': effectRepeated,
  'effect-replayed': effectReplayed,
  'end-of-turn-gap': endOfTurnGap,
  'forged-receipt': forgedReceipt,
  'forgets-replies': forgetsReplies,
  'ignores-other-writer': ignoresOtherWriter,
  'keeps-empty-reply': keepsEmptyReply,
  'landed-by-length': landedByLength,
  'late-reply-adopted': lateReplyAdopted,
  'mixed-sender-batch': mixedSenderBatch,
  'never-skips': neverSkips,
  'offer-hides-failure': offerHidesFailure,
  'orphan-tool-call': orphanToolCall,
  'poison-input': poisonInput,
  'publishes-too-soon': publishesTooSoon,
  'question-forgotten': questionForgotten,
  'receipt-before-output': receiptBeforeOutput,
  'receipt-on-handoff': receiptOnHandoff,
  'recovery-widens': recoveryWidens,
  'rejection-forgotten': rejectionForgotten,
  'requeue-at-back': requeueAtBack,
  'reset-jumps-queue': resetJumpsQueue,
  'resolve-answers-all': resolveAnswersAll,
  'restart-resets-deadline': restartResetsDeadline,
  'results-wait-for-siblings': resultsWaitForSiblings,
  'resume-widens': resumeWidens,
  'retry-drops-steer': retryDropsSteer,
  'retry-keeps-partial-reply': retryKeepsPartialReply,
  'retry-switches-model': retrySwitchesModel,
  'run-tool-skips-approval': runToolSkipsApproval,
  'settles-twice': settlesTwice,
  'shared-queue': sharedQueue,
  'skips-on-newest': skipsOnNewest,
  'steer-approves': steerApproves,
  'steer-in-system-prompt': steerInSystemPrompt,
  'steer-merges-fields': steerMergesFields,
  'steer-resets-agent': steerResetsAgent,
  'steer-resets-deadline': steerResetsDeadline,
  'steer-splits-tool-pair': steerSplitsToolPair,
  'sub-agent-outlives-turn': subAgentOutlivesTurn,
  'sub-agent-skips-approval': subAgentSkipsApproval,
  'sub-agent-starts-over': subAgentStartsOver,
  'sub-agent-widens': subAgentWidens,
  'torn-tail': tornTail,
  'turn-abandoned': turnAbandoned,
  'zombie-writer': zombieWriter,
}
