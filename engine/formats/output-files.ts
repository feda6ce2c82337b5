import { existsSync, mkdirSync, mkdtempSync, rmdirSync, statSync } from 'node:fs'
import { writeFile } from 'node:fs/promises'
import { dirname, join, resolve } from 'node:path'
import writeFileAtomic from 'write-file-atomic'
import { messageOf, UsageError } from '../../model/errors.ts'

const refusal = (path: string, error: unknown): UsageError =>
  new UsageError(`cannot write ${path}: ${messageOf(error)}. Choose a place that you can write to, with room left.`)

/** Throws if nothing can be made in the folder, or where it would be. It leaves nothing behind. */
export function tryFolder(folder: string, name = folder): void {
  let existing = resolve(folder)
  while (!existsSync(existing)) existing = dirname(existing)
  try {
    rmdirSync(mkdtempSync(join(existing, '.steerproof-')))
  } catch (error) {
    throw refusal(name, error)
  }
}

/** To rename a file over a pipe or a device, such as /dev/null, would replace it. */
const isSpecial = (path: string): boolean => existsSync(path) && !statSync(path).isFile()

export function tryFile(path: string): void {
  if (!isSpecial(path)) tryFolder(dirname(path), path)
  else if (statSync(path).isDirectory()) throw refusal(path, 'it is a folder')
}

/** A reader never sees half of the file. */
export async function writeText(path: string, text: string): Promise<void> {
  // Node's recursive `mkdir` never returns where a file system refuses it with ENOENT, as /proc does.
  tryFile(path)
  try {
    mkdirSync(dirname(path), { recursive: true })
    await (isSpecial(path) ? writeFile(path, text) : writeFileAtomic(path, text))
  } catch (error) {
    throw refusal(path, error)
  }
}

export const writeJson = (path: string, value: unknown): Promise<void> =>
  writeText(path, `${JSON.stringify(value, null, 2)}\n`)
