import type { PowerImage, Snapshot } from '../../model/contract.ts'
import { isAtWrite, POWER_LOSSES, type PowerLoss } from '../../model/faults.ts'
import type { Point } from '../simulation/faults.ts'
import type { World } from '../simulation/world.ts'

/** Of each kind, this many images are taken between the writes and syncs of one move. */
const IMAGES_A_MOVE = 4

/** Chooses the power losses of one execution. Until a sender has a receipt, there is nothing that one could break. */
export class PowerLosses {
  /** Since the last receipt. A loss that leaves one of these again can break no more than the first did. */
  readonly #tried = new Set<Snapshot>()
  readonly #counts = new Map<string, number>()
  #hasReceipt = false

  at({ kind }: Point, { site, moveNumber }: World): [PowerLoss, PowerImage][] {
    if (kind === 'receipt') {
      this.#hasReceipt = true
      this.#tried.clear()
    }
    if (!this.#hasReceipt || kind === 'before-write') return []
    return POWER_LOSSES.flatMap((loss): [PowerLoss, PowerImage][] => {
      const key = `${moveNumber} ${loss}`
      const earlier = isAtWrite(kind) ? (this.#counts.get(key) ?? 0) : Number.NEGATIVE_INFINITY
      const image = earlier < IMAGES_A_MOVE && site.afterPowerLoss?.(loss)
      if (!image || this.#tried.has(image.snapshot)) return []
      this.#tried.add(image.snapshot)
      if (isAtWrite(kind)) this.#counts.set(key, earlier + 1)
      return [[loss, image]]
    })
  }
}
