import { createHash } from 'node:crypto'
import { existsSync, mkdirSync } from 'node:fs'
import { join } from 'node:path'

/**
 * To bundle an application takes much longer than to start it. So what `make` gives is kept in a folder among `modules`,
 * under a name that stands for all its `sources`. Resolves with the file's path.
 */
export async function cachedBuild(
  modules: string,
  ending: string,
  sources: readonly unknown[],
  make: (folder: string) => string | Promise<string>,
): Promise<string> {
  const folder = join(modules, '.cache/steerproof')
  const path = join(folder, createHash('sha256').update(sources.join('\0')).digest('hex') + ending)
  if (existsSync(path)) return path
  mkdirSync(folder, { recursive: true })
  // Other starts may read the file at any time, and a crash may cut this one off.
  const { default: writeWhole } = await import('write-file-atomic')
  await writeWhole(path, await make(folder), { fsync: false })
  return path
}
