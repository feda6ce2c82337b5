import type { File } from './file-tree.ts'

// The layouts are those of https://www.sqlite.org/fileformat.html. A crash between two commits leaves what a crash at
// the first of them does, so only a commit is a crash point.

const LOG_HEADER_BYTES = 32
const FRAME_HEADER_BYTES = 24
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

/** A frame is a header and then a page. The header's second word is 0 unless the frame ends a commit. */
function isLogStep({ edits }: File, offset: number, { length }: Buffer): boolean {
  if (length === (offset === 0 ? LOG_HEADER_BYTES : FRAME_HEADER_BYTES)) return true
  const { offset: headerAt, data: header } = edits?.top ?? {}
  return header?.length === FRAME_HEADER_BYTES && headerAt === offset - FRAME_HEADER_BYTES && !header.readUInt32BE(4)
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
