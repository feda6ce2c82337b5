import { setImmediate as nextTick } from 'node:timers/promises'
import type { Rule } from '../properties/support/rule.ts'
import type { Theatre } from './stage.ts'
import { sweep } from './sweep.ts'
import { count, type Tally } from './tally.ts'
import type { Units } from './units.ts'

/** One search: what to play, what to judge, and where to count. */
export interface Search {
  theatre: Theatre
  units: Units
  rules: readonly Rule[]
  tally: Tally
  /** Asked between plays. */
  isOver(): boolean
  onProgress(): void
}

/** Sweeps each of these scenarios whole. */
export async function sweepUnits(
  { theatre, units, rules, tally, isOver, onProgress }: Search,
  numbers: Iterable<number>,
): Promise<void> {
  for (const unit of numbers) {
    if (isOver()) return
    const { scenario, faults } = units.get(unit)
    await sweep(
      await theatre.stage(scenario),
      { faults },
      (play, branch, isShared) => void count(tally, rules, unit, play, branch, isShared),
    )
    onProgress()
    await nextTick()
  }
}
