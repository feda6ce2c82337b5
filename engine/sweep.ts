import type { Fault, FaultKind } from '../model/faults.ts'
import { canLand, type Point } from './faults.ts'
import { playOut, type Stage } from './stage.ts'
import { canPause, World } from './world.ts'

/** A play that is still to be made: a scenario, or a scenario with one or two faults of the sweep's. */
export interface Branch {
  stage: Stage
  /** The sweep's own faults. A second one is a crash during the recovery from the first. */
  added: readonly Fault[]
  /** How many faults have landed once the sweep's last has. */
  depth: number
  world(): World
}

export interface SweepOptions {
  /** What to try at each append, model request and tool effect, besides a crash. */
  faults: readonly FaultKind[]
  /** Replay from the start for each point, even where the world could be copied. */
  plain?: boolean
}

export const trunk = (stage: Stage): Branch => ({
  stage,
  added: [],
  depth: 0,
  world: () => new World(stage, stage.scenario.faults ?? []),
})

function branchAt(parent: Branch, world: World, fault: Fault, plain: boolean | undefined): Branch {
  const { stage } = parent
  const { landed, waiting } = world.faults
  const twin = fault.fault === 'crash' && world.site.fork && !plain ? world.forkCrashed(fault) : undefined
  return {
    stage,
    added: [...parent.added, fault],
    depth: landed.length + 1,
    world: () => twin ?? new World(stage, [...landed, fault, ...waiting]),
  }
}

/** Plays a branch, and returns its world with a new branch for each point that it passed. */
export async function grow(
  branch: Branch,
  { faults, plain }: SweepOptions,
): Promise<{ world: World; shoots: Branch[] }> {
  const world = branch.world()
  const shoots: Branch[] = []
  const { crashes } = branch.stage.target
  const add = (fault: FaultKind, point: Point): void => {
    if (canLand(fault, point, canPause(branch.stage))) {
      shoots.push(branchAt(branch, world, world.faults.name(fault, point), plain))
    }
  }
  if (branch.added.length < 2) {
    world.onPoint = (point) => {
      // A simulated host does nothing between a receipt or a reply and its next gate, so the gate stands for both.
      if (crashes === 'simulated' && point.isInstant) return
      if (branch.added.length === 0) for (const fault of ['crash', ...faults] as const) add(fault, point)
      else if (world.isRecovering && world.faults.landed.length === branch.depth) add('crash', point)
    }
  }
  await playOut(world)
  return { world, shoots }
}

/** Plays a scenario, then once more for each of its points. `visit` returns true to end the sweep early. */
export async function sweep(
  stage: Stage,
  options: SweepOptions,
  visit: (world: World, branch: Branch) => boolean | undefined,
): Promise<void> {
  const branches: (Branch | undefined)[] = [trunk(stage)]
  for (let next = 0; next < branches.length; next++) {
    const branch = branches[next] as Branch
    branches[next] = undefined
    const { world, shoots } = await grow(branch, options)
    if (visit(world, branch)) return
    for (const shoot of shoots) branches.push(shoot)
  }
}
