import { readFileSync } from 'node:fs'
import { newTracePath } from '../../engine/targets/scratch.ts'

/** No script can cut the power. What shows the fault is that, at the receipt, no write of the message has been synced. */
export function watchingSyncs(
  file: string,
  args: string[],
): { command: [string, string[]]; isSynced(text: string): boolean } {
  const path = newTracePath()
  const calls = 'trace=write,writev,pwrite64,pwritev,fsync,fdatasync'
  return {
    command: ['strace', ['-f', '--seccomp-bpf', '-y', '-s', '100000', '-e', calls, '-o', path, file, ...args]],
    /** It throws if the text has not been written to any file. */
    isSynced(text) {
      const lines = readFileSync(path, 'latin1').split('\n')
      const writes = lines.flatMap((line, at) => {
        const name = line.includes(text) && /write\w*\(\d+(<\/[^>]*>)/.exec(line)?.[1]
        return name ? { name, at } : []
      })
      if (writes.length === 0) throw new Error(`"${text}" is in no file`)
      return writes.some(({ name, at }) =>
        lines.slice(at).some((line) => /sync\(\d+</.test(line) && line.includes(name)),
      )
    },
  }
}
