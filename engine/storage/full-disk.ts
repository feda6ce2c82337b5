import { spawnSync } from 'node:child_process'

/**
 * A full disk for live processes: a write past this byte of any file fails with EFBIG, after storing the part that fits.
 * With no `bytes`, there is room again. strace could inject ENOSPC, but only into a process that it starts for that
 * purpose and stops at every call, and only by counting the writes of a thread, which differ between runs.
 */
export function limitFiles(pids: readonly number[], bytes: number | undefined): void {
  // A process that has just ended has no limit to set.
  for (const pid of pids) spawnSync('prlimit', ['--pid', String(pid), `--fsize=${bytes ?? 'unlimited'}:`])
}
