import { basename, dirname, join } from 'node:path'
import type { PowerLoss } from '../../model/faults.ts'
import type { Unsynced } from '../../model/history.ts'
import { inputsIn } from '../../model/tokens.ts'
import { isNote } from './file-names.ts'
import { contentOf, type Entry, entriesOf, type FileTree, halfWritten, resized } from './file-tree.ts'

/** What a process has done to its files, as far as a disk is concerned. */
export type Operation =
  /** With no entry, the path is removed. */
  | { type: 'put'; path: string; entry: Entry | undefined; isSynced?: boolean }
  | { type: 'rename' | 'link'; from: string; to: string }
  /** It covers what was done before it began, and counts once it has returned. With no path, it is of all files. */
  | { type: 'sync-begins'; path: string | undefined; thread: number }
  | { type: 'sync-returns'; thread: number }

interface Name {
  folder: Node
  name: string
}

/** A file or folder, whatever it is called. */
interface Node {
  /** Hard links share it. */
  data: { now: Entry; synced: Entry }
  name: Name | undefined
  syncedName: Name | undefined
}

const FOLDER: Entry = { kind: 'folder', mode: 0o777 }

const inputsCache = new WeakMap<Entry, string[]>()

function inputsOf(entry: Entry | undefined): string[] {
  if (entry?.kind !== 'file') return []
  const inputs = inputsCache.get(entry) ?? inputsIn(contentOf(entry).toString('latin1'))
  inputsCache.set(entry, inputs)
  return inputs
}

/** Follows what has reached the disk. The model is stated in docs/power-loss.md. */
export class SyncedFiles {
  /** The trace is read ahead of the engine, so these are followed only as far as `follow` is told. */
  readonly operations: Operation[] = []
  readonly #root: Node = { data: { now: FOLDER, synced: FOLDER }, name: undefined, syncedName: undefined }
  readonly #nodes = new Set<Node>()
  readonly #byPath = new Map<string, Node>([['.', this.#root]])
  /** By thread: what its sync will have made durable. */
  readonly #syncing = new Map<number, () => void>()
  #start: FileTree | undefined
  #followed = 0

  /** All of `start` counts as synced. */
  constructor(start: FileTree) {
    this.#start = start
  }

  follow(upTo: number): void {
    for (const [path, entry] of this.#start ? entriesOf(this.#start) : []) {
      this.#put(path, entry, true)
      const node = this.#byPath.get(path)
      if (node) node.syncedName = node.name
    }
    this.#start = undefined
    for (; this.#followed < upTo; this.#followed++) this.#take(this.operations[this.#followed] as Operation)
  }

  /** What is on the disk after this kind of power loss, by path. */
  after(loss: PowerLoss): Map<string, Entry> {
    const entries = new Map<string, Entry>()
    for (const node of this.#nodes) {
      const { now, synced } = node.data
      const path = this.#pathOf(node, 'name')
      const kept = loss === 'power-loss' ? this.#pathOf(node, 'syncedName') : path
      if (path !== undefined && isNote(path)) entries.set(path, now)
      else if (kept !== undefined) entries.set(kept, loss === 'power-loss-torn' ? halfWritten(synced, now) : synced)
    }
    return entries
  }

  /** The syncs that would have kept what those entries lack. */
  missingSyncs(loss: PowerLoss, entries: ReadonlyMap<string, Entry>): Unsynced[] {
    return [...this.#nodes].flatMap((node) => {
      const { now, synced } = node.data
      const [path, syncedPath] = [this.#pathOf(node, 'name'), this.#pathOf(node, 'syncedName')]
      const file = path ?? syncedPath
      if (file === undefined || isNote(file) || now.kind !== 'file') return []
      const lacksData = path !== undefined && now !== synced && now.size + (synced as typeof now).size > 0
      // The sync of a new file would keep its name too.
      const isReplaced = path === undefined && this.#byPath.has(file)
      const lacksName = loss === 'power-loss' && path !== syncedPath && !isReplaced && (!lacksData || entries.has(file))
      if (!lacksData && !lacksName) return []
      const kept = inputsOf(entries.get(file))
      const inputs = inputsOf(now).filter((input) => !kept.includes(input))
      return [
        ...(lacksData ? [{ file, lacks: 'file-sync', inputs } as const] : []),
        ...(lacksName ? [{ file, lacks: 'folder-sync', inputs } as const] : []),
      ]
    })
  }

  #take(operation: Operation): void {
    if (operation.type === 'put') this.#put(operation.path, operation.entry, operation.isSynced)
    else if (operation.type === 'sync-begins') this.#syncing.set(operation.thread, this.#sync(operation.path))
    else if (operation.type === 'sync-returns') this.#syncing.get(operation.thread)?.()
    else if (operation.type === 'rename') this.#rename(operation.from, operation.to)
    else {
      const [from, to] = [this.#byPath.get(operation.from), this.#byPath.get(operation.to)]
      if (from && to) to.data = from.data
    }
  }

  #nameFor(path: string): Name | undefined {
    const folder = this.#byPath.get(dirname(path))
    return folder && { folder, name: basename(path) }
  }

  #put(path: string, entry: Entry | undefined, isSynced = false): void {
    const known = this.#byPath.get(path)
    if (known && entry) known.data.now = entry
    else if (known) {
      known.name = undefined
      this.#byPath.delete(path)
    } else if (entry) {
      const synced = entry.kind === 'file' && !isSynced ? resized(entry, 0) : entry
      const node = { data: { now: entry, synced }, name: this.#nameFor(path), syncedName: undefined }
      this.#nodes.add(node)
      this.#byPath.set(path, node)
    }
  }

  #rename(from: string, to: string): void {
    const node = this.#byPath.get(from)
    if (!node) return
    this.#put(to, undefined)
    node.name = this.#nameFor(to)
    for (const [path, each] of [...this.#byPath]) {
      if (path !== from && !path.startsWith(`${from}/`)) continue
      this.#byPath.delete(path)
      this.#byPath.set(to + path.slice(from.length), each)
    }
  }

  /** The node that has this name on the disk. */
  #holderOf({ folder, name }: Name): Node | undefined {
    return [...this.#nodes].find(({ syncedName }) => syncedName?.folder === folder && syncedName.name === name)
  }

  /** Returns what makes the present state of that path durable. */
  #sync(path: string | undefined): () => void {
    const node = path === undefined ? undefined : this.#byPath.get(path)
    const all = path === undefined ? [...this.#nodes] : []
    const isInside = ({ name, syncedName }: Node): boolean => name?.folder === node || syncedName?.folder === node
    const named = new Set(node ? [...this.#nodes].filter(isInside) : all)
    // A rename is atomic, so it takes the file that it replaces with it.
    for (const { name, syncedName } of named) {
      const replaced = name !== syncedName && name && this.#holderOf(name)
      if (replaced) named.add(replaced)
    }
    for (let at = node; at?.name; at = at.name.folder) if (!at.syncedName && !this.#holderOf(at.name)) named.add(at)
    const names = [...named].map((each) => [each, each.name] as const)
    const contents = (node ? [node] : all).map(({ data }) => [data, data.now] as const)
    return () => {
      for (const [each, name] of names) each.syncedName = name
      for (const [data, entry] of contents) data.synced = entry
    }
  }

  /** Renames that are synced apart can leave two folders inside each other, and so out of reach. */
  #pathOf(node: Node, which: 'name' | 'syncedName'): string | undefined {
    let path = ''
    for (let [at, depth] = [node, 0]; at !== this.#root; depth++) {
      const name = at[which]
      if (!name || depth > this.#nodes.size) return undefined
      path = join(name.name, path)
      at = name.folder
    }
    return path
  }
}
