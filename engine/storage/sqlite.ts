import type { File } from './file-tree.ts'

// The layouts are those of https://www.sqlite.org/fileformat.html. A crash between two commits leaves what a crash at
// the first of them does, so only a commit is a crash point.

const LOG_HEADER_BYTES = 32
const FRAME_HEADER_BYTES = 24
const SMALLEST_PAGE_BYTES = 512
/** By the ending of its name, how each kind of file begins. A journal's magic number is zero until it is synced. */
const BEGINNINGS = { '-wal': /^377f068[23]/, '-journal': /^(d9d505f920a163d7|0{16})/ }
type Ending = keyof typeof BEGINNINGS

/** SQLite writes the index of its log through `mmap`, and makes it anew after a crash. */
export const isSqliteIndex = (path: string): boolean => path.endsWith('-shm')

/** `step`: a write that recovery undoes or repeats. */
export type SqliteWrite = 'commit' | 'step'

/** A name alone proves nothing: any program may keep a journal. `data` is about to be written to the file. */
function isOfKind(ending: Ending, file: File | undefined, data?: Buffer): boolean {
  let first = file?.edits
  while (first?.below) first = first.below
  return BEGINNINGS[ending].test((first?.top.data ?? data)?.toString('hex', 0, 8) ?? '')
}

const isPageSize = (bytes: number): boolean => bytes >= SMALLEST_PAGE_BYTES && Number.isInteger(Math.log2(bytes))

/**
 * A frame is a header and then a page. The header's second word is 0 unless the frame ends a commit. Builds of SQLite
 * differ in which of the two they write first, and the commit is made by the later one.
 */
function isLogStep({ edits }: File, offset: number, data: Buffer): boolean {
  const { offset: lastAt, data: last } = edits?.top ?? {}
  if (offset === 0) return data.length === LOG_HEADER_BYTES
  if (data.length === FRAME_HEADER_BYTES) return lastAt !== offset + FRAME_HEADER_BYTES || !data.readUInt32BE(4)
  const followsHeader = last?.length === FRAME_HEADER_BYTES && lastAt === offset - FRAME_HEADER_BYTES
  return followsHeader ? !last.readUInt32BE(4) : isPageSize(data.length)
}

/** What a write to a file is to SQLite, or nothing if the file is not under its protection. */
export function sqliteWrite(
  path: string,
  offset: number,
  data: Buffer,
  fileAt: (path: string) => File | undefined,
): SqliteWrite | undefined {
  const file = fileAt(path)
  if (file && path.endsWith('-wal') && isOfKind('-wal', file, data))
    return isLogStep(file, offset, data) ? 'step' : 'commit'
  // A rollback journal commits when it is removed or emptied, or when its header is wiped.
  if (path.endsWith('-journal') && isOfKind('-journal', file, data))
    return offset === 0 && data.every((byte) => byte === 0) ? 'commit' : 'step'
  return (['-wal', '-journal'] as const).some((ending) => isOfKind(ending, fileAt(path + ending))) ? 'step' : undefined
}
