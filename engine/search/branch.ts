import { isDeepStrictEqual } from 'node:util'
import type { Site, Snapshot } from '../../model/contract.ts'
import { DATABASE_FAULTS, type Fault, type FaultKind, isAtWrite, isHeldAt } from '../../model/faults.ts'
import type { HistoryEvent, Unsynced } from '../../model/history.ts'
import type { Rule } from '../../properties/support/rule.ts'
import { type CrashImage, isAtSameStep } from '../simulation/crash-image.ts'
import { Execution } from '../simulation/execution.ts'
import { canLand, type Point, type Trap } from '../simulation/faults.ts'
import { runWithTraps } from '../simulation/run.ts'
import type { Setup } from '../simulation/setup.ts'
import { World } from '../simulation/world.ts'
import { PowerLosses } from './power-losses.ts'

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
  /** Its syncs are not slowed for the power losses, because that takes a new process. */
  keepsPace?: boolean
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
  traps: readonly Trap[]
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
  traps: [],
  isSwept: options.crashes !== 0 || options.faults.length > 0,
  image: undefined,
  pasts: undefined,
})

/** Without the faults whose histories none of these rules would judge. */
export const onlyFor = (rules: readonly Rule[], options: SweepOptions): SweepOptions =>
  rules.some(({ judgesPowerLoss }) => judgesPowerLoss)
    ? options
    : { ...options, faults: options.faults.filter((fault) => fault !== 'power-loss') }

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
  #powerLosses: PowerLosses | undefined

  constructor(branch: Branch, traps: readonly Trap[]) {
    this.world = new World(branch.setup, branch.faults, branch.image, traps)
    this.#branch = branch
    if (branch.isSwept) this.world.onPoint = this.#atPoint.bind(this)
    if (this.#losesPower && !branch.options.keepsPace) this.site.slowSyncs?.()
  }

  get site(): Site {
    return this.world.site
  }

  get #losesPower(): boolean {
    const { added, options } = this.#branch
    return this.site.afterPowerLoss !== undefined && added.length === 0 && options.faults.includes('power-loss')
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
    if (this.#losesPower) this.#losePower(point)
    if (point.kind === 'after-sync') return
    const isWrite = isAtWrite(point.kind)
    if (isWrite && options.skipsStartUp && progress.steps === 0 && added.length === 0) return
    // Before a write, with nothing new since the last point, is that point under a worse name.
    const isNew = !isWrite || events.length !== this.#lastEvents
    // Only an image can take a commit back.
    const canCrash = point.kind !== 'before-write' || this.site.capture !== undefined
    if (options.crashes !== 0 && isNew && canCrash) this.#crashAt(faults.name('crash', point))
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
    const { options, setup } = this.#branch
    const kind = `${moveNumber} ${point.file}`
    if (progress.steps === 0 || !(point.trap ?? point.torn)) return
    this.#writesByKind ??= new Map()
    const earlier = this.#writesByKind.get(kind) ?? 0
    this.#writesByKind.set(kind, earlier + 1)
    if (earlier >= WRITES_OF_A_KIND) return
    // Where a write is to fail, a commit fails in each way that it can.
    for (const fault of options.faults.includes('fail') ? (['fail', ...DATABASE_FAULTS] as const) : []) {
      const trap = point.trap && canLand(fault, point, setup) && { ...point.trap, fault }
      if (trap && !this.children.some(({ traps }) => isDeepStrictEqual(traps.at(-1), trap)))
        this.#add(faults.name(fault, point), trap)
    }
    if (!point.torn || !options.faults.includes('tear')) return
    const tear = faults.name('tear', point)
    this.#remember(this.#addFrom(tear, options.plain ? undefined : point.torn()), tear)
  }

  #losePower(point: Point): void {
    this.#powerLosses ??= new PowerLosses()
    for (const [loss, { snapshot, unsynced }] of this.#powerLosses.at(point, this.world)) {
      const fault = this.world.faults.name(loss, point)
      this.#remember(this.#addFrom(fault, this.#branch.options.plain ? undefined : snapshot), fault, unsynced())
    }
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

  #remember({ pasts }: Branch, fault: Fault, unsynced?: Unsynced[]): void {
    const { events } = this.world
    for (const past of this.#branch.pasts ?? NO_PAST)
      pasts?.push({
        events: past.events.concat(events, unsynced ? { type: 'fault', fault, unsynced } : { type: 'fault', fault }),
        landed: [...this.#landedAfter(past), fault],
      })
  }

  /** A child that runs from the start. */
  #add(fault: Fault, trap?: Trap): Branch {
    const { setup, options, added } = this.#branch
    const { faults, traps } = this.world
    const { landed, waiting } = faults
    const earlier = traps.filter(({ after }) => after < landed.length)
    const child: Branch = {
      setup,
      options,
      added: [...added, fault],
      depth: landed.length + 1,
      faults: [...landed, fault, ...waiting],
      traps: trap ? [...earlier, trap] : earlier,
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
  runWithTraps(branch.traps, (traps) => new Expansion(branch, traps))
