import { existsSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'

/** The nearest file of this name in the folder, or above it. */
export function findAbove(folder: string, name: string): string | undefined {
  const path = join(folder, name)
  if (existsSync(path)) return path
  return dirname(folder) === folder ? undefined : findAbove(dirname(folder), name)
}

/** The tsconfig that tsx would take in this folder, or else in the adapter's. */
export function tsconfigFor(adapter: string): string | undefined {
  const { TSX_TSCONFIG_PATH: chosen } = process.env
  if (chosen) return resolve(chosen)
  return findAbove(process.cwd(), 'tsconfig.json') ?? findAbove(dirname(adapter), 'tsconfig.json')
}
