import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { TargetError } from '../../model/errors.ts'

/** A user's PATH often lacks the folders with the system's own tools. */
export const systemPath = (): string =>
  [process.env.PATH, '/usr/bin:/bin:/usr/sbin:/sbin'].filter(Boolean).join(delimiter)

export const findProgram = (name: string): string | undefined =>
  systemPath()
    .split(delimiter)
    .map((folder) => join(folder, name))
    .find((path) => existsSync(path))

export function shell(): string {
  const sh = findProgram('sh')
  if (!sh)
    throw new TargetError('"sh" is not installed, and a real process cannot be run without it. Install a POSIX shell.')
  return sh
}
