import type { Storage, Target } from '../../model/contract.ts'
import type { Control, History } from '../../model/history.ts'
import type { Scenario, Step } from '../../model/scenario.ts'
import type { Grant } from '../../model/vocabulary.ts'
import type { Planned } from './script.ts'

/** What all executions of one scenario on one target share. */
export interface Setup {
  target: Target
  storage: Storage
  scenario: Scenario
  steps: readonly Step[]
  sessions: ReadonlyMap<string, Grant>
  /** What each run of a work item is granted. */
  itemGrant: Grant
  plans: ReadonlyMap<string, Planned>
  /** Whether a second host can start beside a paused one. A platform has one run in flight, so not on a work item. */
  canPause: boolean
  /** A target that makes this many moves between two steps will never come to rest. */
  maxMoves: number
  controls: Record<string, Control> | undefined
  /** For a real process with a steer: to be awaited before an execution is judged. It may replace `controls`. */
  learnDrift?: (execution: { history: History }) => Promise<void>
  coverage: Set<readonly string[]>
  signal: AbortSignal | undefined
}
