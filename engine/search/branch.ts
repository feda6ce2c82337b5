import { isDeepStrictEqual } from 'node:util'
import type { Site, Snapshot } from '../../model/contract.ts'
import { type Fault, type FaultKind, isAtWrite, isHeldAt } from '../../model/faults.ts'
import type { HistoryEvent } from '../../model/history.ts'
import { type CrashImage, isAtSameStep } from '../simulation/crash-image.ts'
import { Execution } from '../simulation/execution.ts'
import { canLand, type FullDisk, type Point } from '../simulation/faults.ts'
import { runWithFullDisks } from '../simulation/run.ts'
import type { Setup } from '../simulation/setup.ts'
import { World } from '../simulation/world.ts'

/** What came before a crash, up to the fault that caused it. */
interface Past {
  events: readonly HistoryEvent[]
  landed: readonly Fault[]
}

/** What the sweep of one scenario tries. */
export interface SweepOptions {
  /** What to try at each write, model request and tool effect, besides a crash. */
  faults: readonly FaultKind[]
  /** How many crashes to add to one execution. The second falls in the recovery from the first. Default: 2. */
  crashes?: 0 | 1 | 2
  /** The writes before the first step are those of another scenario, which is swept there. */
  skipsStartUp?: boolean
  /** Run from the start for each point, even where the site could be captured. */
  plain?: boolean
  /** The scenario's number in its search. */
  index?: number
}

/** An execution that is still to be made: a scenario, or a scenario with one or two faults of the sweep's. */
export interface Branch {
  setup: Setup
  options: SweepOptions
  /** The sweep's own faults. */
  added: readonly Fault[]
  /** How many faults have been injected once the sweep's last has. */
  depth: number
  /** The faults that are still to come when the execution begins. */
  faults: readonly Fault[]
  fullDisks: readonly FullDisk[]
  /** Whether its own points get children. */
  isSwept: boolean
  /** If it begins at its crash: what the crash left, and the past of each point at which a crash would leave that. */
  image: CrashImage | undefined
  pasts: Past[] | undefined
}

export const root = (setup: Setup, options: SweepOptions): Branch => ({
  setup,
  options,
  added: [],
  depth: 0,
  faults: setup.scenario.faults ?? [],
  fullDisks: [],
  isSwept: options.crashes !== 0 || options.faults.length > 0,
  image: undefined,
  pasts: undefined,
})

const NO_PAST: Past[] = [{ events: [], landed: [] }]
/** Of the traced writes to one file in one move, this many are failed and torn. A second write is often the careless one. */
const WRITES_OF_A_KIND = 2

/** One branch while it is run. Each point that it passes gives a child, or shares the last one's recovery. */
export class Expansion {
  readonly world: World
  readonly children: Branch[] = []
  readonly #branch: Branch
  #lastCrash: Branch | undefined
  /** How many events there were at the last crash point. */
  #lastEvents = -1
  #writesByKind: Map<string, number> | undefined

  constructor(branch: Branch, fullDisks: readonly FullDisk[]) {
    this.world = new World(branch.setup, branch.faults, branch.image, fullDisks)
    this.#branch = branch
    if (branch.isSwept) this.world.onPoint = this.#atPoint.bind(this)
  }

  get site(): Site {
    return this.world.site
  }

  /** Points share a recovery, but each is judged on a whole history of its own. */
  executionsOf({ pasts }: Branch): Execution[] {
    const { world } = this
    if (!pasts) return [world.execution]
    return pasts.map(
      (past) =>
        new Execution(world.setup, past.events.concat(world.events), this.#landedAfter(past), world.faults.waiting),
    )
  }

  #landedAfter(past: Past): readonly Fault[] {
    const { landed } = this.world.faults
    return landed.length === past.landed.length ? past.landed : past.landed.concat(landed.slice(past.landed.length))
  }

  #atPoint(point: Point): void {
    const { added, depth, setup, options } = this.#branch
    // A simulated host does nothing between a receipt or a reply and its next gate, so the gate stands for both.
    if (point.isInstant && setup.target.crashes === 'simulated') return
    const { faults, isRecovering, progress, events } = this.world
    if (added.length > 0 && !(isRecovering && faults.landed.length === depth)) return
    const isWrite = isAtWrite(point.kind)
    if (isWrite && options.skipsStartUp && progress.steps === 0 && added.length === 0) return
    // Before a write, with nothing new since the last point, is that point under a worse name.
    if (options.crashes !== 0 && (!isWrite || events.length !== this.#lastEvents))
      this.#crashAt(faults.name('crash', point))
    if (added.length > 0) return
    if (point.kind === 'before-write') this.#damage(point)
    else for (const kind of options.faults) if (this.#tries(kind, point)) this.#add(faults.name(kind, point))
  }

  /** A tear of a traced write comes from an image, so a shown one is torn only for the rules that read the store. */
  #tries(kind: FaultKind, point: Point): boolean {
    const { setup } = this.#branch
    const isTornByTrace = kind === 'tear' && this.site.rollBack && this.site.capture
    return canLand(kind, point, setup) && (!isTornByTrace || setup.target.traits.shows.includes('store'))
  }

  #damage(point: Point): void {
    const { faults, moveNumber, progress } = this.world
    const { options } = this.#branch
    const kind = `${moveNumber} ${point.change?.file}`
    if (progress.steps === 0 || !(point.fullDisk ?? point.torn)) return
    this.#writesByKind ??= new Map()
    const earlier = this.#writesByKind.get(kind) ?? 0
    this.#writesByKind.set(kind, earlier + 1)
    if (earlier >= WRITES_OF_A_KIND) return
    const { fullDisk } = point
    const isNew = !this.children.some(({ fullDisks }) => isDeepStrictEqual(fullDisks.at(-1), fullDisk))
    if (fullDisk && isNew && options.faults.includes('fail')) this.#add(faults.name('fail', point), fullDisk)
    if (!point.torn || !options.faults.includes('tear')) return
    const tear = faults.name('tear', point)
    this.#remember(this.#addFrom(tear, options.plain ? undefined : point.torn()), tear)
  }

  #crashAt(fault: Fault): void {
    const { world } = this
    const { options, added } = this.#branch
    const snapshot = options.plain ? undefined : world.site.capture?.()
    const last = this.#lastCrash
    const isShared =
      last?.image && last.image.snapshot === snapshot && isAtSameStep(last.image, world.image(fault, snapshot))
    const child = isShared ? last : this.#addFrom(fault, snapshot)
    // A recovery has about as many points as the scenario, so it is swept only where the engine held the target.
    child.isSwept ||= added.length === 0 && options.crashes !== 1 && isHeldAt(fault.at)
    this.#lastCrash = child
    this.#lastEvents = world.events.length
    this.#remember(child, fault)
  }

  #remember({ pasts }: Branch, fault: Fault): void {
    const { events } = this.world
    for (const past of this.#branch.pasts ?? NO_PAST)
      pasts?.push({
        events: past.events.concat(events, { type: 'fault', fault }),
        landed: [...this.#landedAfter(past), fault],
      })
  }

  /** A child that runs from the start. */
  #add(fault: Fault, fullDisk?: FullDisk): Branch {
    const { setup, options, added } = this.#branch
    const { faults, fullDisks } = this.world
    const { landed, waiting } = faults
    const earlier = fullDisks.filter(({ after }) => after < landed.length)
    const child: Branch = {
      setup,
      options,
      added: [...added, fault],
      depth: landed.length + 1,
      faults: [...landed, fault, ...waiting],
      fullDisks: fullDisk ? [...earlier, fullDisk] : earlier,
      isSwept: fault.fault === 'tear' && (options.crashes ?? 2) === 2 && isHeldAt(fault.at),
      image: undefined,
      pasts: undefined,
    }
    this.children.push(child)
    return child
  }

  /** A child that begins at its crash, if there is a snapshot to begin from. */
  #addFrom(fault: Fault, snapshot: Snapshot | undefined): Branch {
    const child = this.#add(fault)
    if (!snapshot) return child
    child.image = this.world.image(fault, snapshot)
    child.faults = child.image.waiting
    child.pasts = []
    return child
  }
}

export const expand = (branch: Branch): Promise<Expansion> =>
  runWithFullDisks(branch.fullDisks, (fullDisks) => new Expansion(branch, fullDisks))
