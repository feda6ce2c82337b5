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
export function kill(pid: number, signal: NodeJS.Signals = 'SIGKILL'): void {
  try {
    process.kill(pid, signal)
  } catch {
    // It is gone already.
  }
}

/** A process can end at any moment, and some systems have no /proc. */
function orNothing<T>(read: () => T, nothing: T): T {
  try {
    return read()
  } catch {
    return nothing
  }
}

const procFile = (path: string): string => orNothing(() => readFileSync(`/proc/${path}`, 'latin1'), '')
const numbersIn = (folder: string): number[] => orNothing(() => readdirSync(folder).map(Number).filter(Boolean), [])

/** The processes whose tag begins so. */
export function taggedPids(tag: string): number[] {
  const pattern = new RegExp(TAG_LINE + tag, 'm')
  return numbersIn('/proc').filter((pid) => pattern.test(procFile(`${pid}/limits`)))
}

/** Kills them, and those that they start meanwhile. */
export function killTagged(tag: string): void {
  const killed = new Set<number>()
  for (let before = -1; before < killed.size; ) {
    before = killed.size
    for (const pid of taggedPids(tag)) if (killed.size < killed.add(pid).size) kill(pid)
  }
}

export const isTracer = (pid: number): boolean => procFile(`${pid}/comm`) === 'strace\n'

/** Whether one of its threads runs, waits for a processor or the disk, or is stopped by its tracer. */
export const isRunnable = (pid: number): boolean =>
  numbersIn(`/proc/${pid}/task`).some((thread) => /\) [RDt] /.test(procFile(`${pid}/task/${thread}/stat`)))
