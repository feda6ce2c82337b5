import { availableParallelism } from 'node:os'
import { setImmediate as nextTick } from 'node:timers/promises'
import type { Execution } from '../simulation/execution.ts'
import type { Setup } from '../simulation/setup.ts'
import { type Branch, type Expansion, expand, root, type SweepOptions } from './branch.ts'
import { Frontier } from './frontier.ts'

export const DEFAULT_WORKERS: number = Math.min(availableParallelism(), 8)

/** A simulated execution never waits, so the sweep stops this often to hear signals and timers. */
const YIELD_MS = 50
/** Shared, because shrinking makes many short sweeps in a row. */
let yieldedAt = 0

/** Returns true to end the sweep. `isShared`: this execution has the recovery of the one before it. */
export type Visit = (execution: Execution, branch: Branch, isShared: boolean) => boolean | undefined

export interface Schedule {
  /** How many executions run side by side. Default: 1. */
  workers?: number
  isFewestFirst?: boolean
  /** How many scenarios may have images that wait. Default: as many as there is room for. */
  maxOpen?: number | undefined
  /** Asked between executions. */
  isOver?(): boolean
  /** Runs a branch. Default: `expand`. */
  expand?(branch: Branch): Promise<Expansion>
  /** Called now and then, and at the end, with the branches that are still to be run. */
  onProgress?(waiting: readonly Branch[]): void
}

/** The tracer doubles the time of a server's recovery, and most have no use for it. */
function untracedIfPossible(branch: Branch, frontier: Frontier): Branch {
  const { setup, image, isSwept, faults } = branch
  const untraced = setup.target.process?.untraced
  if (!untraced || !image || isSwept || faults.length > 0 || setup.storage.wasReused?.()) return branch
  return frontier.mayStandForOthers(branch) ? branch : { ...branch, setup: { ...setup, storage: untraced } }
}

/** Runs each root, and then its scenario once more for each distinct crash image and each other fault. */
export async function sweepAll(roots: Iterator<Promise<Branch>>, schedule: Schedule, visit: Visit): Promise<void> {
  const { workers = 1, isFewestFirst = false, maxOpen = Number.POSITIVE_INFINITY, isOver, onProgress } = schedule
  const frontier = new Frontier(isFewestFirst, maxOpen)
  const running = new Set<Promise<void>>()
  let isStopped = false

  async function run(next: Branch | Promise<Branch>): Promise<void> {
    const branch = next instanceof Promise ? await next : next
    const expansion = await (schedule.expand ?? expand)(untracedIfPossible(branch, frontier))
    frontier.add(expansion.children)
    let isShared = false
    for (const each of [branch, ...frontier.takeAlike(branch, expansion.site)]) {
      for (const execution of expansion.executionsOf(each)) {
        execution.isReused = expansion.site.isReused === true
        if (branch.setup.addComparisons) await branch.setup.addComparisons(execution)
        isStopped ||= visit(execution, each, isShared) === true
        isShared = true
      }
    }
    frontier.release(branch)
  }

  try {
    while (!isStopped && !isOver?.()) {
      const next =
        running.size < workers &&
        ((frontier.hasRoom ? roots.next().value : undefined) ?? frontier.takePlaced() ?? frontier.takeFree())
      if (next && workers === 1) await run(next)
      else if (next) {
        const done: Promise<void> = run(next).then(() => void running.delete(done))
        // It is awaited below, or when the sweep ends.
        done.catch(() => {})
        running.add(done)
      } else if (running.size > 0) await Promise.race(running)
      else break
      if (performance.now() - yieldedAt < YIELD_MS) continue
      onProgress?.(frontier.waiting)
      await nextTick()
      yieldedAt = performance.now()
    }
    await Promise.all(running)
  } finally {
    await Promise.allSettled(running)
    onProgress?.(frontier.waiting)
  }
}

/** The sweep of one scenario. */
export async function sweep(setup: Setup, options: SweepOptions & Schedule, visit: Visit): Promise<void> {
  await sweepAll([Promise.resolve(root(setup, options))].values(), options, visit)
}
