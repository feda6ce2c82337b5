import type { Fault, FaultKind } from '../../model/faults.ts'
import type { HistoryEvent } from '../../model/history.ts'
import { Execution } from '../simulation/execution.ts'
import { runToEnd } from '../simulation/executor.ts'
import { canLand, type Point } from '../simulation/faults.ts'
import type { Setup } from '../simulation/setup.ts'
import { type CrashImage, World } from '../simulation/world.ts'

/** What came before a crash, up to the fault that caused it. */
interface Past {
  events: readonly HistoryEvent[]
  landed: readonly Fault[]
}

/** A play that is still to be made: a scenario, or a scenario with one or two faults of the sweep's. */
export interface Branch {
  setup: Setup
  /** The sweep's own faults. A second one is a crash during the recovery from the first. */
  added: readonly Fault[]
  /** How many faults have landed once the sweep's last has. */
  depth: number
  /** The faults that are still to land when the play begins. */
  faults: readonly Fault[]
  /** If the play begins at its crash: what the crash left, and the past of each point at which it would leave that. */
  image?: CrashImage
  pasts?: Past[]
}

export interface SweepOptions {
  /** What to try at each append, model request and tool effect, besides a crash. */
  faults: readonly FaultKind[]
  /** Replay from the start for each point, even where the world could be copied. */
  plain?: boolean
}

export const root = (setup: Setup): Branch => ({ setup, added: [], depth: 0, faults: setup.scenario.faults ?? [] })

const NO_PAST: Past[] = [{ events: [], landed: [] }]

/** One branch while it is played. Each point that it passes gives a shoot, or shares the last one's recovery. */
class Expansion {
  readonly world: World
  readonly children: Branch[] = []
  readonly #branch: Branch
  readonly #options: SweepOptions
  #lastCrash: Branch | undefined

  constructor(branch: Branch, options: SweepOptions) {
    this.world = new World(branch.setup, branch.faults, branch.image)
    this.#branch = branch
    this.#options = options
    if (branch.added.length < 2) this.world.onPoint = this.#atPoint.bind(this)
  }

  /** Points share a recovery, but each is judged on a whole history of its own. */
  get executions(): Execution[] {
    const { world } = this
    if (!this.#branch.pasts) return [world.execution]
    return this.#branch.pasts.map(
      (past) =>
        new Execution(world.setup, past.events.concat(world.events), this.#landedAfter(past), world.faults.waiting),
    )
  }

  #landedAfter(past: Past): readonly Fault[] {
    const { landed } = this.world.faults
    return landed.length === past.landed.length ? past.landed : past.landed.concat(landed.slice(past.landed.length))
  }

  #atPoint(point: Point): void {
    const { added, depth, setup } = this.#branch
    // A simulated host does nothing between a receipt or a reply and its next gate, so the gate stands for both.
    if (point.isInstant && setup.target.crashes === 'simulated') return
    const { faults, isRecovering } = this.world
    if (added.length > 0 && !(isRecovering && faults.landed.length === depth)) return
    this.#crashAt(faults.name('crash', point))
    if (added.length > 0) return
    for (const kind of this.#options.faults)
      if (canLand(kind, point, setup.canPause)) this.#child(faults.name(kind, point))
  }

  #child(fault: Fault, image?: CrashImage): Branch {
    const { setup, added } = this.#branch
    const { landed, waiting } = this.world.faults
    const faults = image ? waiting : [...landed, fault, ...waiting]
    const child = { setup, added: [...added, fault], depth: landed.length + 1, faults, image, pasts: image && [] }
    this.children.push(child)
    return child
  }

  #crashAt(fault: Fault): void {
    const { world } = this
    const last = this.#lastCrash
    const child =
      last?.image && world.wouldLeave(last.image)
        ? last
        : this.#child(fault, this.#options.plain ? undefined : world.image(fault))
    this.#lastCrash = child
    for (const past of this.#branch.pasts ?? NO_PAST) {
      child.pasts?.push({
        events: past.events.concat(world.events, { type: 'fault', fault }),
        landed: [...this.#landedAfter(past), fault],
      })
    }
  }
}

/** Plays a branch, and returns a play for each point that it stands for, and a branch for the points that it passed. */
export async function expand(
  branch: Branch,
  options: SweepOptions,
): Promise<{ executions: Execution[]; children: Branch[] }> {
  const expansion = new Expansion(branch, options)
  await runToEnd(expansion.world)
  return { executions: expansion.executions, children: expansion.children }
}

/**
 * Plays a scenario, then once more for each of its points. `visit` returns true to end the sweep early. It goes depth
 * first, so that little is alive at a time; with `isFewestFirst`, plays with fewer faults come first.
 */
export async function sweep(
  setup: Setup,
  options: SweepOptions & { isFewestFirst?: boolean },
  visit: (execution: Execution, branch: Branch, isShared: boolean) => boolean | undefined,
): Promise<void> {
  const branches = [root(setup)]
  for (let branch = branches.pop(); branch; branch = branches.pop()) {
    const { executions, children } = await expand(branch, options)
    for (const execution of executions) if (visit(execution, branch, execution !== executions[0])) return
    if (options.isFewestFirst) branches.unshift(...children.reverse())
    else branches.push(...children.reverse())
  }
}
