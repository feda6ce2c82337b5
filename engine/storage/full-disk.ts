import { spawnSync } from 'node:child_process'
import { TargetError } from '../../model/errors.ts'

/**
 * A full disk for live processes: a write past this byte of any file fails with EFBIG, after storing the part that fits.
 * With no `bytes`, there is room again. strace could inject ENOSPC, but only into a process that it starts for that
 * purpose and stops at every call, and only by counting the writes of a thread, which differ between runs.
 */
export function limitFiles(pids: readonly number[], bytes: number | undefined): void {
  for (const pid of pids) {
    const { status, stderr, error } = spawnSync('prlimit', ['--pid', String(pid), `--fsize=${bytes ?? 'unlimited'}:`], {
      encoding: 'utf8',
      env: { PATH: process.env.PATH },
    })
    // A process that has just ended has no limit to set.
    if (status !== 0 && !stderr?.includes('No such process'))
      throw new TargetError(`No write can be made to fail here (${error?.message ?? stderr.trim()}). Allow prlimit.`)
  }
}
