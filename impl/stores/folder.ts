import { appendFileSync, existsSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Files } from './jsonl.ts'

/** Real files. They have no lock, so two hosts must not be in the middle of a write at once. */
export function filesIn(folder: string): Files {
  const pathOf = (name: string): string => join(folder, encodeURIComponent(name))
  return {
    read: (name) => (existsSync(pathOf(name)) ? readFileSync(pathOf(name), 'utf8') : ''),
    size: (name) => statSync(pathOf(name), { throwIfNoEntry: false })?.size ?? 0,
    append: (name, text) => appendFileSync(pathOf(name), text),
    replace(name, text) {
      writeFileSync(`${pathOf(name)}.new`, text)
      renameSync(`${pathOf(name)}.new`, pathOf(name))
    },
  }
}
