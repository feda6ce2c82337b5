import type { Storage, Target } from '../../model/contract.ts'
import type { Fault } from '../../model/faults.ts'
import type { Control, History } from '../../model/history.ts'
import type { Scenario, Step } from '../../model/scenario.ts'
import type { Grant } from '../../model/vocabulary.ts'
import type { Abilities } from './faults.ts'
import type { Planned } from './script.ts'

/** What all executions of one scenario on one target share. */
export interface Setup extends Abilities {
  target: Target
  storage: Storage
  scenario: Scenario
  steps: readonly Step[]
  sessions: ReadonlyMap<string, Grant>
  /** What each run of a work item is granted. */
  itemGrant: Grant
  plans: ReadonlyMap<string, Planned>
  /** Whether the model will start a sub-agent. */
  delegates: boolean
  /** A target that makes this many moves between two steps will never come to rest. */
  maxMoves: number
  controls: Record<string, Control> | undefined
  /** For a real process: to be awaited before an execution is judged. It makes the other runs that its rules compare with. */
  addComparisons?: (
    execution: Pick<History, 'wouldReject'> & { history: History; landed: readonly Fault[] },
  ) => Promise<void>
  /** For a real process: whether it gets through a plain scenario. */
  isWorking?: () => Promise<boolean>
  coverage: Set<readonly string[]>
  /** If set, it gets each move of the charts, with the length of the history at that time. */
  moves?: { transitions: readonly string[]; inputId: string | undefined; at: number }[]
  signal: AbortSignal | undefined
}
