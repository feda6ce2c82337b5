import type { Snapshot } from '../../model/contract.ts'
import type { Fault } from '../../model/faults.ts'
import type { PersistentList } from '../../model/persistent-list.ts'
import type { Input } from '../../model/vocabulary.ts'
import type { PlatformMemory } from './platform.ts'
import { isShallowEqual } from './shallow.ts'
import type { Progress, ToolCalls } from './surroundings.ts'

/** All that a crash leaves. What happens after the crash depends on this and on the scenario, and on nothing else. */
export interface CrashImage {
  snapshot: Snapshot
  progress: Progress
  sent: PersistentList<Input>
  /** A recovery can name only the calls that are in its data, so images need not agree in this. */
  toolCalls: ToolCalls
  platform: PlatformMemory | undefined
  landed: readonly Fault[]
  waiting: readonly Fault[]
}

/** Whether two images are equal in all but their data. */
export const isAtSameStep = (a: CrashImage, b: CrashImage): boolean =>
  a.sent === b.sent &&
  a.waiting === b.waiting &&
  a.landed.length === b.landed.length &&
  a.landed.at(-1)?.fault === b.landed.at(-1)?.fault &&
  isShallowEqual(a.progress, b.progress) &&
  isShallowEqual(a.platform, b.platform)
