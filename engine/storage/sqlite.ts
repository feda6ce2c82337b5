import type { File } from './file-tree.ts'

// The layouts are those of https://www.sqlite.org/fileformat.html. A crash between two commits leaves what a crash at
// the first of them does, so only a commit is a crash point.

const LOG_MAGIC = 0x377f0682
const LOG_HEADER_BYTES = 32
const FRAME_HEADER_BYTES = 24

/** SQLite writes the index of its log through `mmap`, and makes it anew after a crash. */
export const isSqliteIndex = (path: string): boolean => path.endsWith('-shm')

/** `step`: a write that recovery undoes or repeats. */
export type SqliteWrite = 'commit' | 'step'

/** A frame's header names a commit by the size of the database, in its second word. Its page is the next write. */
function endsCommitFrame({ edits }: File, offset: number): boolean {
  const { offset: headerAt, data: header } = edits?.top ?? {}
  return header?.length === FRAME_HEADER_BYTES && headerAt === offset - FRAME_HEADER_BYTES && header.readUInt32BE(4) > 0
}

function isLog({ edits }: File, data: Buffer): boolean {
  let first = edits
  while (first?.below) first = first.below
  const start = first?.top.data ?? data
  return start.length >= LOG_HEADER_BYTES && (start.readUInt32BE(0) & ~1) === LOG_MAGIC
}

/** What a write to `file` is to SQLite, or nothing if the file is not under its protection. */
export function sqliteWrite(
  path: string,
  file: File,
  offset: number,
  data: Buffer,
  sizeOf: (path: string) => number | undefined,
): SqliteWrite | undefined {
  if (path.endsWith('-wal') && isLog(file, data)) return endsCommitFrame(file, offset) ? 'commit' : 'step'
  // A rollback journal commits when it is removed or emptied, or when its header is wiped.
  if (path.endsWith('-journal') && sizeOf(path.slice(0, -'-journal'.length)) !== undefined)
    return offset === 0 && data.every((byte) => byte === 0) ? 'commit' : 'step'
  return sizeOf(`${path}-wal`) || sizeOf(`${path}-journal`) ? 'step' : undefined
}
