import { spawn } from 'node:child_process'
import { mkdirSync, mkdtempSync, readdirSync, realpathSync, rmSync, statfsSync, writeFileSync } from 'node:fs'
import type { Socket } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { onExit } from 'signal-exit'
import { messageOf, TargetError } from '../../model/errors.ts'
import { kill, killTagged, TAG_LINE, TAG_PREFIX } from './descendants.ts'
import { shell, systemPath } from './system-programs.ts'

/** Waits for this process to end, in whatever way, and then does what it could not. */
const JANITOR = `cat >/dev/null
  for group in "$1"/groups/*; do kill -s KILL -- "-$(basename "$group")"; done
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

let root: string | undefined

/** The one folder under which all scratch files go. It is removed, and all targets are killed, when this process ends. */
function scratchRoot(): string {
  if (root) return root
  const folder = makeRoot()
  const janitor = spawn(shell(), ['-c', JANITOR, 'janitor', folder], {
    env: { PATH: systemPath() },
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  })
  janitor.unref()
  ;(janitor.stdin as Socket).unref()
  onExit(() => {
    for (const group of readdirSync(join(folder, 'groups'))) kill(-Number(group))
    killTagged(TAG_PREFIX)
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
