import { randomInt } from 'node:crypto'
import { readdirSync, readFileSync } from 'node:fs'
import { findProgram } from './system-programs.ts'

// A process can leave its group, its session and its environment, but it keeps its limits. Linux has long ignored the
// limit on file locks, so that one serves as a tag which all descendants of a target inherit.

/** How the tags of this process's targets begin. */
export const TAG_PREFIX = String(randomInt(10 ** 8, 10 ** 9))
export const TAG_LINE = '^Max file locks  *'

let tags = 0

export const newTag = (): string => TAG_PREFIX + String(++tags).padStart(8, '0')

/** What goes before a command to tag it. Nothing, where that cannot be done. */
export function tagging(tag: string): string[] {
  const prlimit = findProgram('prlimit')
  return prlimit ? [prlimit, `--locks=${tag}:`] : []
}

/** A negative number stands for a process group. */
export function kill(pid: number): void {
  try {
    process.kill(pid, 'SIGKILL')
  } catch {
    // It is gone already.
  }
}

function hasTag(pid: string, pattern: RegExp): boolean {
  try {
    return pattern.test(readFileSync(`/proc/${pid}/limits`, 'latin1'))
  } catch {
    return false
  }
}

/** Kills each process whose tag begins so, and those that they start meanwhile. */
export function killTagged(tag: string): void {
  if (process.platform !== 'linux') return
  const pattern = new RegExp(TAG_LINE + tag, 'm')
  const seen = new Set<string>()
  for (let found = 1; found > 0; ) {
    const news = readdirSync('/proc').filter((name) => /^\d+$/.test(name) && seen.size < seen.add(name).size)
    const tagged = news.filter((pid) => hasTag(pid, pattern))
    for (const pid of tagged) kill(Number(pid))
    found = tagged.length
  }
}
