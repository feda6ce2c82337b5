import type { Site } from '../../model/contract.ts'
import { isAtSameStep } from '../simulation/crash-image.ts'
import type { Branch } from './branch.ts'

/** Past either, no new scenario is begun until some images have been recovered. */
const MAX_IMAGES = 2000
const MAX_IMAGE_BYTES = 128 * 2 ** 20

/** The images that must be restored at one place, and so one after another. */
interface Place {
  branches: Branch[]
  bytes: number
  isBusy: boolean
  /** It knows which files a recovery has read. */
  lastTraced?: Site
}

const placeOf = (branch: Branch): string | undefined => branch.image?.snapshot.place

/** One whose own points are to be swept needs a recovery of its own. */
const isAlike = ({ image }: Branch, other: Branch, site: Site): boolean =>
  !!image &&
  !!other.image &&
  !other.isSwept &&
  isAtSameStep(image, other.image) &&
  !!site.findsAlike?.(image.snapshot, other.image.snapshot)

/** The branches of a sweep that are still to be run. */
export class Frontier {
  /** Those that can run anywhere. The last is next. */
  readonly #free: Branch[] = []
  readonly #places = new Map<string, Place>()
  readonly #isFewestFirst: boolean
  readonly #maxPlaces: number

  /** Depth first keeps little alive at a time. With `isFewestFirst`, executions with fewer faults come first. */
  constructor(isFewestFirst: boolean, maxPlaces: number) {
    this.#maxPlaces = maxPlaces
    this.#isFewestFirst = isFewestFirst
  }

  get waiting(): Branch[] {
    return this.#free.concat(...[...this.#places.values()].map(({ branches }) => branches))
  }

  /** Whether to begin another scenario now. The more places there are, the more work one process can do. */
  get hasRoom(): boolean {
    if (this.#places.size === 0) return this.#free.length === 0
    let [images, bytes] = [0, 0]
    for (const place of this.#places.values()) {
      images += place.branches.length
      bytes += place.bytes
    }
    return this.#places.size < this.#maxPlaces && images < MAX_IMAGES && bytes < MAX_IMAGE_BYTES
  }

  add(children: readonly Branch[]): void {
    for (let at = 0; at < children.length; at++) {
      const child = children[this.#isFewestFirst ? at : children.length - 1 - at] as Branch
      const branches = this.#listFor(child)
      if (this.#isFewestFirst) branches.unshift(child)
      else branches.push(child)
    }
  }

  takeFree(): Branch | undefined {
    return this.#free.pop()
  }

  /** From the warmest place, and among equals from the longest queue, so that all end together. */
  takePlaced(): Branch | undefined {
    let best: { place: Place; rank: number } | undefined
    for (const [name, place] of this.#places) {
      const { branches, isBusy } = place
      const rank = (branches[0]?.setup.storage.warmth?.(name) ?? 0) - 1 / (1 + branches.length)
      if (!isBusy && (!best || rank > best.rank)) best = { place, rank }
    }
    if (best) best.place.isBusy = true
    return best?.place.branches.pop()
  }

  /** Whether a trace of this recovery is likely to show that it stands for other images too. */
  mayStandForOthers(branch: Branch): boolean {
    const place = this.#places.get(placeOf(branch) ?? '')
    const site = place?.lastTraced
    return !site || place.branches.some((other) => isAlike(branch, other, site))
  }

  /** Takes out the branches whose recovery would be the one that has just run at `site`. */
  takeAlike(branch: Branch, site: Site): Branch[] {
    const place = this.#places.get(placeOf(branch) ?? '')
    if (!place) return []
    if (site.capture) place.lastTraced = site
    const alike = new Set(place.branches.filter((other) => isAlike(branch, other, site)))
    place.branches = place.branches.filter((other) => !alike.has(other))
    return [...alike]
  }

  /** The branch has been run, so its place is free. */
  release(branch: Branch): void {
    const name = placeOf(branch)
    const place = name === undefined ? undefined : this.#places.get(name)
    if (place) place.isBusy = false
    if (place?.branches.length === 0) this.#places.delete(name as string)
  }

  #listFor(branch: Branch): Branch[] {
    const name = placeOf(branch)
    if (name === undefined) return this.#free
    const place = this.#places.get(name) ?? { branches: [], bytes: 0, isBusy: false }
    this.#places.set(name, place)
    place.bytes = Math.max(place.bytes, branch.image?.snapshot.bytes ?? 0)
    return place.branches
  }
}
