import { closeSync, existsSync, fsyncSync, openSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Files } from './jsonl.ts'

function syncing(path: string, flags: string, text?: string): void {
  const descriptor = openSync(path, flags)
  try {
    if (text !== undefined) writeFileSync(descriptor, text)
    fsyncSync(descriptor)
  } finally {
    closeSync(descriptor)
  }
}

/** Real files, synced at each change. They have no lock, so two hosts must not be in the middle of a write at once. */
export function filesIn(folder: string): Files {
  const pathOf = (name: string): string => join(folder, encodeURIComponent(name))
  return {
    read: (name) => (existsSync(pathOf(name)) ? readFileSync(pathOf(name), 'utf8') : ''),
    size: (name) => statSync(pathOf(name), { throwIfNoEntry: false })?.size ?? 0,
    append(name, text) {
      const isNew = !existsSync(pathOf(name))
      syncing(pathOf(name), 'a', text)
      if (isNew) syncing(folder, 'r')
    },
    replace(name, text) {
      syncing(`${pathOf(name)}.new`, 'w', text)
      renameSync(`${pathOf(name)}.new`, pathOf(name))
      syncing(folder, 'r')
    },
  }
}
