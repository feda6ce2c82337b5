import { type ChildProcess, spawn, spawnSync } from 'node:child_process'
import { mkdirSync, mkdtempSync, readdirSync, realpathSync, rmSync, statfsSync, writeFileSync } from 'node:fs'
import type { Socket } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { onExit } from 'signal-exit'
import { messageOf, TargetError } from '../../model/errors.ts'
import { kill, killTagged, TAG_LINE, TAG_PREFIX } from './descendants.ts'
import { shell, systemPath } from './system-programs.ts'

/** Does what this process could not. */
const JANITOR = `for group in "$1"/groups/*; do kill -s KILL -- "-$(basename "$group")"; done
  for round in 1 2; do kill -s KILL $(grep -ls '${TAG_LINE}${TAG_PREFIX}' /proc/[0-9]*/limits | cut -d/ -f3); sleep 0.1; done
  rm -rf "$1"`

/** With less room than this, a write of the target's may have failed, and that would look like its own fault. */
const MIN_FREE_BYTES = 2 ** 20

export const removeFolder = (folder: string): void => rmSync(folder, { recursive: true, force: true, maxRetries: 5 })

const noRoom = (why: string): TargetError =>
  new TargetError(
    `steerproof cannot keep its scratch files in ${tmpdir()}: ${why}. Make room, or set TMPDIR to another folder.`,
  )

function makeRoot(): string {
  try {
    const folder = realpathSync(mkdtempSync(join(tmpdir(), 'steerproof-')))
    mkdirSync(join(folder, 'groups'))
    return folder
  } catch (error) {
    throw noRoom(messageOf(error))
  }
}

/** The error to give up with, if the disk that holds the scratch files is full. */
export function fullScratch(): TargetError | undefined {
  const { bavail, bsize, blocks } = statfsSync(scratchRoot())
  return blocks > 0 && bavail * bsize < MIN_FREE_BYTES ? noRoom('the disk is full') : undefined
}

/** Starts what waits for this process to end, in whatever way, and then runs the command. */
function outliving(command: readonly string[], env: NodeJS.ProcessEnv): ChildProcess {
  const waiter = spawn(shell(), ['-c', 'cat >/dev/null; exec "$@"', 'sh', ...command], {
    cwd: '/',
    env,
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  })
  waiter.unref()
  ;(waiter.stdin as Socket).unref()
  return waiter
}

const LAST_COMMAND_MS = 30_000
const lastCommands: (() => void)[] = []

/** The command is run before this process ends, or after, if it is killed. */
export function runAtEnd([file = '', ...args]: readonly string[], env: NodeJS.ProcessEnv): void {
  scratchRoot()
  const waiter = outliving([file, ...args], { ...env, PATH: systemPath() })
  lastCommands.push(() => {
    const { status } = spawnSync(file, args, { env, stdio: 'ignore', timeout: LAST_COMMAND_MS })
    if (status === 0 && waiter.pid) kill(-waiter.pid)
  })
}

let root: string | undefined

/** The one folder under which all scratch files go. It is removed, and all targets are killed, when this process ends. */
function scratchRoot(): string {
  if (root) return root
  const folder = makeRoot()
  const janitor = outliving([shell(), '-c', JANITOR, 'janitor', folder], { PATH: systemPath() })
  onExit(() => {
    for (const group of readdirSync(join(folder, 'groups'))) kill(-Number(group))
    killTagged(TAG_PREFIX)
    for (const run of lastCommands) run()
    removeFolder(folder)
    if (janitor.pid) kill(-janitor.pid)
  })
  root = folder
  return folder
}

export const scratchFolder = (prefix: string): string => mkdtempSync(join(scratchRoot(), `${prefix}-`))

/** Where the loader keeps what it has compiled. It is no part of any site. */
export const cachePath = (): string => join(scratchRoot(), 'cache')

let sites = 0

/** A path that nothing has had. All have one length, so that data which holds its own path has one size too. */
export function newSitePath(): string {
  return join(scratchRoot(), `site-${String(++sites).padStart(8, '0')}`)
}

let traces = 0

export const newTracePath = (): string => join(scratchRoot(), `trace-${++traces}`)

/** Notes a process group as one to kill at the end. The returned function takes that back. */
export function watchGroup(group: number): () => void {
  const note = join(scratchRoot(), 'groups', String(group))
  writeFileSync(note, '')
  return () => rmSync(note, { force: true })
}
