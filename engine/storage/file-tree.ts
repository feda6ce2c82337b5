import { createHash } from 'node:crypto'
import { listOf, onto, type PersistentList } from '../../model/persistent-list.ts'

/** Bytes at an offset. With none, the file is cut off there. */
interface Edit {
  offset: number
  data: Buffer | undefined
}

export interface File {
  kind: 'file'
  mode: number
  size: number
  edits: PersistentList<Edit>
  /** Milliseconds since the epoch. Some runtimes pick their newest file. */
  changedAt: number
}

export type Entry = File | { kind: 'folder'; mode: number } | { kind: 'link'; target: string }

/** A folder at one moment, as the list of all that has been put at a path or taken from it. Moments share their past. */
export interface FileTree {
  readonly path: string
  readonly entry: Entry | undefined
  readonly earlier: FileTree | undefined
  readonly length: number
  /** The data that it keeps in memory. */
  readonly bytes: number
}

export const EMPTY_TREE: FileTree = { path: '', entry: undefined, earlier: undefined, length: 0, bytes: 0 }

export const withEntry = (earlier: FileTree, path: string, entry: Entry | undefined, bytes = 0): FileTree => ({
  path,
  entry,
  earlier,
  length: earlier.length + 1,
  bytes: earlier.bytes + bytes,
})

export const treeOf = (entries: Iterable<[string, Entry]>): FileTree =>
  [...entries].reduce((tree, [path, entry]) => withEntry(tree, path, entry), EMPTY_TREE)

/** By path. A folder comes before what is in it. */
export function entriesOf(tree: FileTree): Map<string, Entry> {
  const newest = new Map<string, Entry | undefined>()
  for (let at = tree; at.earlier; at = at.earlier) if (!newest.has(at.path)) newest.set(at.path, at.entry)
  const present = [...newest].filter((pair): pair is [string, Entry] => pair[1] !== undefined)
  return new Map(present.sort(([a], [b]) => a.length - b.length))
}

const MAX_WALKS = 16

/** A comparison mostly ends at its first path, so the tree is indexed only once that has not happened. */
function lookUpIn(tree: FileTree): (path: string) => Entry | undefined {
  let walks = 0
  let entries: Map<string, Entry> | undefined
  return (path) => {
    if (++walks > MAX_WALKS) entries ??= entriesOf(tree)
    if (entries) return entries.get(path)
    for (let at = tree; at.earlier; at = at.earlier) if (at.path === path) return at.entry
    return undefined
  }
}

let lastChange = 0

/** No two changes have the same time, so their order survives a restore. */
function changeTime(): number {
  lastChange = Math.max(Date.now(), lastChange + 0.01)
  return lastChange
}

export const emptyFile = (mode: number): File => ({
  kind: 'file',
  mode,
  size: 0,
  edits: undefined,
  changedAt: changeTime(),
})

export const written = (file: File, offset: number, data: Buffer): File => ({
  ...file,
  size: Math.max(file.size, offset + data.length),
  edits: onto(file.edits, { offset, data }),
  changedAt: changeTime(),
})

export const resized = (file: File, size: number): File => ({
  ...file,
  size,
  edits: size === 0 ? undefined : onto(file.edits, { offset: size, data: undefined }),
  changedAt: changeTime(),
})

const halves = new WeakMap<Entry, File>()

/** The file with the first half of the bytes that have been written since it was `synced`. */
export function halfWritten(synced: Entry, now: Entry): Entry {
  if (synced === now || synced.kind !== 'file' || now.kind !== 'file') return now
  const known = halves.get(now)
  if (known) return known
  const edits: Edit[] = []
  let rest = now.edits
  for (; rest && rest !== synced.edits; rest = rest.below) edits.push(rest.top)
  // To empty a file drops its edits.
  let file = rest ? synced : resized(synced, 0)
  let left = edits.reduce((sum, { data }) => sum + (data?.length ?? 0), 0) >> 1
  for (const { offset, data } of edits.reverse()) {
    if (left <= 0) break
    file = data ? written(file, offset, data.subarray(0, left)) : resized(file, offset)
    left -= data?.length ?? 0
  }
  halves.set(now, file)
  return file
}

export function contentOf({ size, edits }: File): Buffer {
  const content = Buffer.alloc(size)
  for (const { offset, data } of listOf(edits)) {
    if (offset >= size) continue
    if (data) data.copy(content, offset)
    else content.fill(0, offset)
  }
  return content
}

const digests = new WeakMap<File, string>()

function digestOf(file: File): string {
  const digest = digests.get(file) ?? createHash('sha256').update(contentOf(file)).digest('base64')
  digests.set(file, digest)
  return digest
}

/** Of a file that nobody reads, all that can matter is that it is there, and whether it is empty. */
function isAlike(a: Entry | undefined, b: Entry | undefined, isRead: boolean): boolean {
  if (a === b) return true
  if (a?.kind === 'link' && b?.kind === 'link') return a.target === b.target
  if (a?.kind !== 'file' || b?.kind !== 'file') return a?.kind === b?.kind
  return isRead ? a.size === b.size && digestOf(a) === digestOf(b) : a.size > 0 === b.size > 0
}

/** Appends that run side by side can reach a file in another order than the trace has them in. */
export const hasSameBytes = (a: Entry | undefined, b: Entry | undefined): boolean =>
  a?.kind === 'file' && b?.kind === 'file' && contentOf(a).sort().equals(contentOf(b).sort())

/** The paths at which two trees differ, for a program that reads only some files. */
export function* differences(a: FileTree, b: FileTree, isRead: (path: string) => boolean): Generator<string> {
  const seen = new Set<string>()
  const [inA, inB] = [lookUpIn(a), lookUpIn(b)]
  for (let [left, right] = [a, b]; left !== right; ) {
    if (left.length < right.length) [left, right] = [right, left]
    const { path } = left
    left = left.earlier ?? EMPTY_TREE
    if (seen.has(path)) continue
    seen.add(path)
    if (!isAlike(inA(path), inB(path), isRead(path))) yield path
  }
}
