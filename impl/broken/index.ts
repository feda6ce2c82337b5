import type { Variant } from '../design.ts'
import { abortDropsQueue } from './abort-drops-queue.ts'
import { ackBeforeWrite } from './ack-before-write.ts'
import { blindRetry } from './blind-retry.ts'
import { cancelInMemory } from './cancel-in-memory.ts'
import { dedupeInMemory } from './dedupe-in-memory.ts'
import { effectReplayed } from './effect-replayed.ts'
import { endOfTurnGap } from './end-of-turn-gap.ts'
import { orphanToolCall } from './orphan-tool-call.ts'
import { poisonInput } from './poison-input.ts'
import { recoveryWidens } from './recovery-widens.ts'
import { rejectionForgotten } from './rejection-forgotten.ts'
import { requeueAtBack } from './requeue-at-back.ts'
import { settlesTwice } from './settles-twice.ts'
import { sharedQueue } from './shared-queue.ts'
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
  'cancel-in-memory': cancelInMemory,
  'dedupe-in-memory': dedupeInMemory,
  'effect-replayed': effectReplayed,
  'end-of-turn-gap': endOfTurnGap,
  'orphan-tool-call': orphanToolCall,
  'poison-input': poisonInput,
  'recovery-widens': recoveryWidens,
  'rejection-forgotten': rejectionForgotten,
  'requeue-at-back': requeueAtBack,
  'settles-twice': settlesTwice,
  'shared-queue': sharedQueue,
  'steer-in-system-prompt': steerInSystemPrompt,
  'steer-merges-fields': steerMergesFields,
  'steer-resets-agent': steerResetsAgent,
  'steer-resets-deadline': steerResetsDeadline,
  'steer-splits-tool-pair': steerSplitsToolPair,
  'torn-tail': tornTail,
  'zombie-writer': zombieWriter,
}
