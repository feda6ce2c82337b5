import {
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs'
import { join } from 'node:path'
import { contentOf, EMPTY_TREE, emptyFile, entriesOf, type FileTree, withEntry, written } from './file-tree.ts'
import { isSqliteIndex } from './sqlite.ts'

const PERMISSIONS = 0o7777

/** The tree with what is really at `path`, and below it. Sockets and pipes hold no data, and are left out. */
export function withRealPath(tree: FileTree, root: string, path: string): FileTree {
  const real = join(root, path)
  try {
    const stats = lstatSync(real)
    const mode = stats.mode & PERMISSIONS
    if (stats.isSymbolicLink()) return withEntry(tree, path, { kind: 'link', target: readlinkSync(real) })
    if (stats.isDirectory()) {
      return readdirSync(real).reduce(
        (grown, name) => withRealPath(grown, root, join(path, name)),
        path ? withEntry(tree, path, { kind: 'folder', mode }) : tree,
      )
    }
    if (!stats.isFile() || isSqliteIndex(path)) return tree
    const file = { ...written(emptyFile(mode), 0, readFileSync(real)), changedAt: stats.mtimeMs }
    return withEntry(tree, path, file, file.size)
  } catch (error) {
    // A live process has just removed it.
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return tree
    throw error
  }
}

export const readFolder = (root: string): FileTree => withRealPath(EMPTY_TREE, root, '')

/** Makes `root`, which must not exist, with the tree in it. */
export function writeFolder(root: string, tree: FileTree): void {
  mkdirSync(root)
  for (const [path, entry] of entriesOf(tree)) {
    const real = join(root, path)
    if (entry.kind === 'link') symlinkSync(entry.target, real)
    else if (entry.kind === 'folder') mkdirSync(real, { mode: entry.mode | 0o700 })
    else {
      writeFileSync(real, contentOf(entry), { mode: entry.mode })
      utimesSync(real, entry.changedAt / 1000, entry.changedAt / 1000)
    }
  }
}
