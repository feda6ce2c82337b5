import type { PowerImage, Snapshot } from '../../model/contract.ts'
import type { PowerLoss } from '../../model/faults.ts'
import { digestOf, type States } from '../services/site-services.ts'
import { type Entry, emptyFile, type FileTree, treeOf, withEntry, written } from '../storage/file-tree.ts'
import type { SyncedFiles } from '../storage/power-loss.ts'

/** The data of a real process: its files, and what its services hold. */
export interface FolderSnapshot extends Snapshot {
  place: string
  tree: FileTree
  states: States
}

export const snapshotOf = (place: string, tree: FileTree, states: States): FolderSnapshot => ({
  place,
  tree,
  states,
  bytes: states.reduce((sum, { bytes }) => sum + bytes, tree.bytes),
})

/** With a file for each service. */
export const withStates = (tree: FileTree, states: States): FileTree =>
  states
    .map((state) => state.asFile())
    .reduce((grown, [name, text]) => withEntry(grown, name, written(emptyFile(0o600), 0, Buffer.from(text))), tree)

/** The power losses of one site. */
export class PowerImages {
  readonly #numbers = new Map<Entry, number>()
  readonly #snapshots = new Map<string, FolderSnapshot>()
  readonly #nameOf: (path: string) => string

  constructor(nameOf: (path: string) => string) {
    this.#nameOf = nameOf
  }

  of(loss: PowerLoss, files: SyncedFiles, { place, states }: FolderSnapshot): PowerImage {
    const entries = files.after(loss)
    const lost = states.map((state) => state.afterPowerLoss?.() ?? { state, unsynced: [] })
    const kept = lost.map(({ state }) => state)
    const key = [digestOf(kept), ...[...entries].map(([path, entry]) => `${path} ${this.#numberOf(entry)}`)].join()
    const snapshot = this.#snapshots.get(key) ?? snapshotOf(place, treeOf(entries), kept)
    this.#snapshots.set(key, snapshot)
    const unsynced: PowerImage['unsynced'] = () =>
      [...lost.flatMap((each) => each.unsynced), ...files.missingSyncs(loss, entries)].map((each) => ({
        ...each,
        file: this.#nameOf(each.file),
      }))
    return { snapshot, unsynced }
  }

  #numberOf(entry: Entry): number {
    if (!this.#numbers.has(entry)) this.#numbers.set(entry, this.#numbers.size)
    return this.#numbers.get(entry) as number
  }
}
