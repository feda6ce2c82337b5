import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { FileChange } from '../../model/history.ts'
import { inputsIn } from '../../model/tokens.ts'
import {
  contentOf,
  type Entry,
  emptyFile,
  entriesOf,
  type File,
  type FileTree,
  resized,
  withEntry,
  written,
} from './file-tree.ts'
import { withRealPath } from './folders.ts'
import { SyncedFiles } from './power-loss.ts'
import { isSqliteIndex, sqliteWrite } from './sqlite.ts'

/** A change to the data that a crash can fall before or after. Paths are relative to the root. */
export interface TreeChange extends Omit<FileChange, 'change'> {
  change: FileChange['change'] | 'sync'
  /** How many operations the disk has seen with this one. */
  operations?: number
  after: FileTree
  written?: { offset: number; data: Buffer }
  /** The tree with half of the write, for a write that can be torn. */
  torn?: (() => FileTree) | undefined
  /** The limit on the size of files under which a write fails. */
  fullAt?: number | undefined
}

interface Cursor {
  offset: number
  appends: boolean
  writes: boolean
  /** Each write is synced before it returns. */
  syncs?: boolean
  /** It may have been moved by reads, which are not traced. */
  reads?: boolean
}

/** A folder in memory that follows what system calls do to the real one. */
export class FileSystem {
  readonly root: string
  tree: FileTree
  synced: SyncedFiles
  /** The files that were opened for reading, or copied or moved, which may be for the same end. */
  readonly read: Set<string> = new Set()
  /** The furthest byte of any file that has been written since this was last set to 0. */
  highWater = 0
  #entries: Map<string, Entry>
  /** By path, then by descriptor. A descriptor that was never opened is a copy of the newest that can write. */
  readonly #cursors = new Map<string, Map<number, Cursor>>()
  /** By path: the inputs in what SQLite has not yet committed. */
  readonly #uncommitted = new Map<string, string[]>()

  constructor(root: string, tree: FileTree) {
    this.root = root
    this.tree = tree
    this.#entries = entriesOf(tree)
    this.synced = new SyncedFiles(tree)
  }

  /** Starts again from this tree, with no file open. */
  reset(tree: FileTree): void {
    this.tree = tree
    this.#entries = entriesOf(tree)
    this.synced = new SyncedFiles(tree)
    this.#cursors.clear()
    this.#uncommitted.clear()
  }

  open(path: string, descriptor: number, flags: string, mode: number): TreeChange | undefined {
    if (isSqliteIndex(path)) return undefined
    if (!flags.includes('O_WRONLY')) this.read.add(path)
    const cursors = this.#cursors.get(path) ?? new Map<number, Cursor>()
    cursors.delete(descriptor)
    cursors.set(descriptor, {
      offset: 0,
      appends: flags.includes('O_APPEND'),
      writes: !flags.includes('O_RDONLY'),
      syncs: /O_D?SYNC/.test(flags),
      reads: flags.includes('O_RDWR'),
    })
    this.#cursors.set(path, cursors)
    if (flags.includes('O_CREAT') && !this.#entries.has(path)) return this.create(path, emptyFile(mode))
    return flags.includes('O_TRUNC') ? this.resize(path, 0) : undefined
  }

  create(path: string, entry: Entry): TreeChange {
    this.#put(path, entry)
    return { file: path, change: 'create', after: this.tree }
  }

  seek(path: string, descriptor: number, offset: number): void {
    Object.assign(this.#cursor(path, descriptor), { offset, reads: false })
  }

  /** Where a write lands that names this offset, or none. */
  offsetOf(path: string, descriptor: number, named: number | undefined): number {
    const { offset, appends } = this.#cursor(path, descriptor)
    return appends ? (this.#file(path)?.size ?? 0) : (named ?? offset)
  }

  write(
    path: string,
    descriptor: number,
    named: number | undefined,
    data: Buffer,
    syncs = false,
  ): TreeChange | undefined {
    const [before, file] = [this.tree, this.#file(path)]
    if (!file || data.length === 0) return undefined
    if (named === undefined) this.#followReads(path, descriptor, file, data)
    const from = this.offsetOf(path, descriptor, named)
    const to = from + data.length
    if (named === undefined) this.seek(path, descriptor, to)
    // Where it can, the limit lets the earlier writes of this move through. Where not, the disk is full for them too.
    const fullAt = this.highWater < to ? Math.max(from, this.highWater) : from
    this.highWater = Math.max(this.highWater, to)
    const kind = sqliteWrite(path, from, data, (other) => this.#file(other))
    this.#put(path, written(file, from, data), data.length)
    if (syncs || this.#cursor(path, descriptor).syncs)
      this.synced.operations.push({ type: 'sync-begins', path, thread: 0 }, { type: 'sync-returns', thread: 0 })
    const inputs = [...new Set([...(this.#uncommitted.get(path) ?? []), ...inputsIn(data.toString('latin1'))])]
    if (kind === 'step') return void this.#uncommitted.set(path, inputs)
    this.#uncommitted.delete(path)
    const torn = (): FileTree => withEntry(before, path, written(file, from, data.subarray(0, data.length / 2)))
    return {
      file: path,
      change: kind ?? 'write',
      inputs,
      after: this.tree,
      written: { offset: from, data },
      fullAt,
      torn: kind || data.length < 2 ? undefined : torn,
    }
  }

  /** The content of any file: ours as it is at this point of the trace, and another as it is now. */
  contentAt(path: string | undefined, real: string): Buffer {
    const file = path === undefined ? undefined : this.#file(path)
    return file ? contentOf(file) : readFileSync(real)
  }

  resize(path: string, size: number, onlyGrows = false): TreeChange | undefined {
    const file = this.#file(path)
    if (!file || file.size === size || (onlyGrows && size < file.size)) return undefined
    this.#put(path, resized(file, size))
    return { file: path, change: 'truncate', after: this.tree }
  }

  setMode(path: string, mode: number): void {
    const entry = this.#entries.get(path)
    if (entry && entry.kind !== 'link' && entry.mode !== mode) this.#put(path, { ...entry, mode })
  }

  remove(path: string): TreeChange | undefined {
    const removed = this.#subtree(path)
    for (const [each] of removed) this.#put(each, undefined)
    return removed.length > 0 ? { file: path, change: 'remove', after: this.tree } : undefined
  }

  /** A hard link is taken for a copy. With no `from`, the file comes from outside, and is read as it is now. */
  link(from: string | undefined, to: string): TreeChange {
    const source = from === undefined ? [] : this.#subtree(from)
    for (const [path, entry] of source) {
      this.read.add(path)
      this.#put(to + path.slice(from?.length), entry)
    }
    const { operations } = this.synced
    if (from !== undefined && source.length > 0) operations.push({ type: 'link', from, to })
    else {
      this.tree = withRealPath(this.tree, this.root, to)
      this.#entries = entriesOf(this.tree)
      for (const [path, entry] of this.#subtree(to)) operations.push({ type: 'put', path, entry, isSynced: true })
    }
    return { file: to, change: 'create', after: this.tree }
  }

  rename(from: string, to: string): TreeChange | undefined {
    if (from === to) return undefined
    this.synced.operations.push({ type: 'rename', from, to })
    this.link(from, to)
    for (const [path] of this.#subtree(from)) {
      const cursors = this.#cursors.get(path)
      if (cursors) this.#cursors.set(to + path.slice(from.length), cursors)
      this.#cursors.delete(path)
    }
    this.remove(from)
    return { file: to, change: 'rename', after: this.tree }
  }

  /**
   * To trace each read would slow every start. So the first write to a file that was opened for both is looked for in the
   * real file: at its end, if the program has read that far. Anything else shows when the folders are compared.
   */
  #followReads(path: string, descriptor: number, { size }: File, data: Buffer): void {
    const cursor = this.#cursor(path, descriptor)
    const real = join(this.root, path)
    if (!cursor.reads || cursor.appends || cursor.offset >= size || !existsSync(real)) return
    if (data.equals(readFileSync(real).subarray(size, size + data.length))) cursor.offset = size
  }

  #put(path: string, entry: Entry | undefined, bytes?: number): void {
    this.tree = withEntry(this.tree, path, entry, bytes)
    this.synced.operations.push({ type: 'put', path, entry })
    if (entry) this.#entries.set(path, entry)
    else this.#entries.delete(path)
  }

  #file(path: string): File | undefined {
    const entry = this.#entries.get(path)
    return entry?.kind === 'file' ? entry : undefined
  }

  #subtree(path: string): [string, Entry][] {
    const entry = this.#entries.get(path)
    const below = entry?.kind === 'folder' ? [...this.#entries].filter(([other]) => other.startsWith(`${path}/`)) : []
    return entry ? [[path, entry], ...below] : []
  }

  #cursor(path: string, descriptor: number): Cursor {
    const cursors = this.#cursors.get(path)
    const known = cursors?.get(descriptor) ?? [...(cursors?.values() ?? [])].findLast(({ writes }) => writes)
    return known ?? { offset: 0, appends: false, writes: true }
  }
}
