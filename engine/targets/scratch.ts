import { spawn } from 'node:child_process'
import { mkdirSync, mkdtempSync, readdirSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import type { Socket } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { onExit } from 'signal-exit'

/** Waits for this process to end, in whatever way, and then does what it could not. */
const JANITOR =
  'cat >/dev/null; for group in "$1"/groups/*; do kill -s KILL -- "-$(basename "$group")"; done; sleep 0.2; rm -rf "$1"'

export function killGroup(group: number): void {
  try {
    process.kill(-group, 'SIGKILL')
  } catch {
    // It has no process left.
  }
}

export const removeFolder = (folder: string): void => rmSync(folder, { recursive: true, force: true, maxRetries: 5 })

let root: string | undefined

/** The one folder under which all scratch files go. It is removed, and all targets are killed, when this process ends. */
function scratchRoot(): string {
  if (root) return root
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'steerproof-')))
  mkdirSync(join(folder, 'groups'))
  const janitor = spawn('sh', ['-c', JANITOR, 'janitor', folder], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  })
  janitor.unref()
  ;(janitor.stdin as Socket).unref()
  onExit(() => {
    for (const group of readdirSync(join(folder, 'groups'))) killGroup(Number(group))
    removeFolder(folder)
    if (janitor.pid) killGroup(janitor.pid)
  })
  root = folder
  return folder
}

export const scratchFolder = (prefix: string): string => mkdtempSync(join(scratchRoot(), `${prefix}-`))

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
