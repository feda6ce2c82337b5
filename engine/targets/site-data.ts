import type { Port, PowerImage } from '../../model/contract.ts'
import type { PowerLoss } from '../../model/faults.ts'
import type { Commit } from '../services/service.ts'
import { isNote, portableName } from '../storage/file-names.ts'
import type { TreeChange } from '../storage/file-system.ts'
import type { FileTree } from '../storage/file-tree.ts'
import type { SyncedFiles } from '../storage/power-loss.ts'
import type { EvidenceLog } from './evidence-log.ts'
import type { Mask } from './secrets.ts'
import { type FolderSnapshot, PowerImages, snapshotOf } from './snapshot.ts'

/** One life, and the shown write that its change is a part of. */
export interface Writer {
  port: Port
  /** The first is 1. */
  process: number
  write: number | undefined
}

/** A site's data as of the last change that the engine has been told of. The trace and the services may be further. */
export class SiteData {
  snapshot: FolderSnapshot
  /** How many operations on its files lead up to that. */
  #operations = 0
  readonly #mask: Mask
  readonly #evidence: EvidenceLog | undefined
  readonly #powerImages = new PowerImages((path) => this.#nameOf(path))

  constructor(snapshot: FolderSnapshot, mask: Mask, evidence: EvidenceLog | undefined) {
    this.snapshot = snapshot
    this.#mask = mask
    this.#evidence = evidence
  }

  /** The next life finds this. */
  reset(snapshot: FolderSnapshot): void {
    this.snapshot = snapshot
    this.#operations = 0
  }

  afterPowerLoss(loss: PowerLoss, files: SyncedFiles): PowerImage {
    files.follow(this.#operations)
    return this.#powerImages.of(loss, files, this.snapshot)
  }

  tellChange({ port, process, write }: Writer, traced: TreeChange): void {
    const { after, torn, fullAt, written: _, operations = 0, change, ...rest } = traced
    const file = this.#nameOf(rest.file)
    const withTree = (tree: FileTree): FolderSnapshot => snapshotOf(this.snapshot.place, tree, this.snapshot.states)
    const note = (): void => {
      this.#evidence?.wrote(process, traced)
      this.#operations = operations
    }
    if (change === 'sync') {
      note()
      port.synced?.(file)
      return
    }
    const isUnderTest = !isNote(rest.file)
    port.changed?.({
      change: { ...rest, change, file },
      write,
      obstacle: isUnderTest && fullAt !== undefined ? { fullAt } : undefined,
      torn: isUnderTest && torn ? () => withTree(torn()) : undefined,
      apply: () => {
        note()
        if (after !== this.snapshot.tree) this.snapshot = withTree(after)
      },
    })
  }

  tellCommit({ port, process, write }: Writer, service: number, { change, state, obstacle }: Commit): void {
    port.changed?.({
      change: { ...change, file: this.#nameOf(change.file) },
      write,
      obstacle,
      torn: undefined,
      apply: () => {
        const { place, tree, states } = this.snapshot
        this.#evidence?.wrote(process, change)
        if (states[service] !== state) this.snapshot = snapshotOf(place, tree, states.with(service, state))
      },
    })
  }

  #nameOf(path: string): string {
    return this.#mask(portableName(path))
  }
}
