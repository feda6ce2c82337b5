import type { Gates } from '../../model/contract.ts'
import { HostFailed, interrupted, messageOf, TargetError } from '../../model/errors.ts'
import type { Step } from '../../model/scenario.ts'
import { damagesStore, type Trap } from './faults.ts'
import { UNKNOWN_SESSION } from './gates.ts'
import { isAppend } from './moments.ts'
import { ITEM_SESSION } from './platform.ts'
import type { World } from './world.ts'

/** With no fault in play, a failure is the adapter's, unless a target that otherwise works has met a call that it cannot take. */
async function isFinding({ faults, hasRivals, setup }: World, { kind }: HostFailed): Promise<boolean> {
  if (faults.landed.length > 0 || hasRivals) return true
  const isTrying = (step: Step): boolean =>
    step.do === 'send' ? !!(step.awkward ?? step.text) : step.do === 'restart' && !!step.signal
  if (setup.scenario.calm === false || !(kind === 'unanswered' || setup.steps.some(isTrying))) return false
  return (await setup.isWorking?.()) === true
}

async function quiet(world: World, gates: Gates): Promise<void> {
  for (const link of world.links) {
    if (link.state !== 'live') continue
    await link.host.quiet?.(gates).catch(async (error) => {
      if (!(error instanceof HostFailed && (await isFinding(world, error)))) throw error
      // A crash that was rolled back came before this failure.
      if (link.state !== 'dead') world.hostFailed(link, error)
    })
  }
  world.beginMove()
}

/** Between two moves, a host that works by itself is given time to do so. */
async function runInRealTime(world: World): Promise<void> {
  const { signal } = world.setup
  const gates: Gates = {
    blocks: (session) =>
      world.gates.some(
        (gate) => gate.session === session || gate.session === UNKNOWN_SESSION || session === ITEM_SESSION,
      ),
    holdsWrite: () => world.gates.some(isAppend),
    stopsHost: () => world.gates.some(({ isInstant }) => isInstant),
  }
  const stop = (): void => world.crash('restart')
  signal?.addEventListener('abort', stop)
  try {
    while (!signal?.aborted && world.move()) if (!world.isHurried) await quiet(world, gates)
    if (signal?.aborted) throw interrupted()
  } finally {
    signal?.removeEventListener('abort', stop)
    await world.site.dispose?.().catch((error) => {
      // A host can die of a failed write at any later time, and so just before its kill.
      if (!(error instanceof HostFailed && world.faults.landed.some(damagesStore))) throw error
    })
  }
}

/** Runs a world to its end. Whatever the target throws is its failure, and no finding. */
export async function runToEnd(world: World): Promise<void> {
  const { id, crashes } = world.setup.target
  try {
    if (crashes === 'sigkill') await runInRealTime(world)
    else while (world.move());
  } catch (error) {
    throw error instanceof TargetError
      ? error
      : new TargetError(`target "${id}" threw: ${messageOf(error)}`, { cause: error })
  }
}

/**
 * A traced write can only be made to fail before it is made. So a world that was to fail one, and did not know how, has
 * served to find it, and another is run that does know.
 */
export async function runWithTraps<T extends { world: World }>(
  traps: readonly Trap[],
  begin: (traps: readonly Trap[]) => T,
): Promise<T> {
  const begun = begin(traps)
  await runToEnd(begun.world)
  const { wanted } = begun.world.faults
  const isNew = wanted && !traps.some(({ after }) => after === wanted.after)
  return isNew ? runWithTraps([...traps, wanted], begin) : begun
}
