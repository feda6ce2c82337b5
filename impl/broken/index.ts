import type { Variant } from '../design.ts'
import { abortDropsQueue } from './abort-drops-queue.ts'
import { ackBeforeWrite } from './ack-before-write.ts'
import { blindRetry } from './blind-retry.ts'
import { borrowedAuthority } from './borrowed-authority.ts'
import { callIdByPosition } from './call-id-by-position.ts'
import { cancelInMemory } from './cancel-in-memory.ts'
import { cancelsPendingRun } from './cancels-pending-run.ts'
import { compactionDropsSteer } from './compaction-drops-steer.ts'
import { dedupeByText } from './dedupe-by-text.ts'
import { dedupeInMemory } from './dedupe-in-memory.ts'
import { effectReplayed } from './effect-replayed.ts'
import { endOfTurnGap } from './end-of-turn-gap.ts'
import { forgedReceipt } from './forged-receipt.ts'
import { landedByLength } from './landed-by-length.ts'
import { lateReplyAdopted } from './late-reply-adopted.ts'
import { mixedSenderBatch } from './mixed-sender-batch.ts'
import { neverSkips } from './never-skips.ts'
import { offerHidesFailure } from './offer-hides-failure.ts'
import { orphanToolCall } from './orphan-tool-call.ts'
import { poisonInput } from './poison-input.ts'
import { publishesTooSoon } from './publishes-too-soon.ts'
import { receiptBeforeOutput } from './receipt-before-output.ts'
import { receiptOnHandoff } from './receipt-on-handoff.ts'
import { recoveryWidens } from './recovery-widens.ts'
import { rejectionForgotten } from './rejection-forgotten.ts'
import { requeueAtBack } from './requeue-at-back.ts'
import { resetJumpsQueue } from './reset-jumps-queue.ts'
import { resolveAnswersAll } from './resolve-answers-all.ts'
import { restartResetsDeadline } from './restart-resets-deadline.ts'
import { settlesTwice } from './settles-twice.ts'
import { sharedQueue } from './shared-queue.ts'
import { skipsOnNewest } from './skips-on-newest.ts'
import { steerInSystemPrompt } from './steer-in-system-prompt.ts'
import { steerMergesFields } from './steer-merges-fields.ts'
import { steerResetsAgent } from './steer-resets-agent.ts'
import { steerResetsDeadline } from './steer-resets-deadline.ts'
import { steerSplitsToolPair } from './steer-splits-tool-pair.ts'
import { tornTail } from './torn-tail.ts'
import { zombieWriter } from './zombie-writer.ts'

/** The reference with one thing wrong. The default search must find each. */
export const BROKEN: Readonly<Record<string, Variant>> = {
  'abort-drops-queue': abortDropsQueue,
  'ack-before-write': ackBeforeWrite,
  'blind-retry': blindRetry,
  'borrowed-authority': borrowedAuthority,
  'call-id-by-position': callIdByPosition,
  'cancel-in-memory': cancelInMemory,
  'cancels-pending-run': cancelsPendingRun,
  'compaction-drops-steer': compactionDropsSteer,
  'dedupe-by-text': dedupeByText,
  'dedupe-in-memory': dedupeInMemory,
  'effect-replayed': effectReplayed,
  'end-of-turn-gap': endOfTurnGap,
  'forged-receipt': forgedReceipt,
  'landed-by-length': landedByLength,
  'late-reply-adopted': lateReplyAdopted,
  'mixed-sender-batch': mixedSenderBatch,
  'never-skips': neverSkips,
  'offer-hides-failure': offerHidesFailure,
  'orphan-tool-call': orphanToolCall,
  'poison-input': poisonInput,
  'publishes-too-soon': publishesTooSoon,
  'receipt-before-output': receiptBeforeOutput,
  'receipt-on-handoff': receiptOnHandoff,
  'recovery-widens': recoveryWidens,
  'rejection-forgotten': rejectionForgotten,
  'requeue-at-back': requeueAtBack,
  'reset-jumps-queue': resetJumpsQueue,
  'resolve-answers-all': resolveAnswersAll,
  'restart-resets-deadline': restartResetsDeadline,
  'settles-twice': settlesTwice,
  'shared-queue': sharedQueue,
  'skips-on-newest': skipsOnNewest,
  'steer-in-system-prompt': steerInSystemPrompt,
  'steer-merges-fields': steerMergesFields,
  'steer-resets-agent': steerResetsAgent,
  'steer-resets-deadline': steerResetsDeadline,
  'steer-splits-tool-pair': steerSplitsToolPair,
  'torn-tail': tornTail,
  'zombie-writer': zombieWriter,
}
