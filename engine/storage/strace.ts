import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { messageOf } from '../../model/errors.ts'

/** One write of up to this many bytes is traced whole. */
const MAX_WRITE_BYTES = 64 * 2 ** 20

/** On a fast disk, a sync that nobody waits for would return before the receipt. */
const SLOW_SYNC_MS = 100

/** What changes or syncs files, moves an offset, carries a message or starts a task. A `?` marks what some processors lack. */
const CALLS = `?open ?creat openat ?openat2 write writev pwrite64 pwritev ?pwritev2 lseek truncate ftruncate fallocate
  ?copy_file_range sendfile ?rename ?renameat renameat2 ?link linkat ?symlink symlinkat ?unlink unlinkat ?mkdir mkdirat
  fsync fdatasync sync syncfs ?rmdir ?chmod fchmod fchmodat chdir fchdir sendto sendmsg clone ?clone3 ?fork ?vfork`.split(
  /\s+/,
)

/** What names the other end of a socket, or its own. */
const CONNECTING = ['connect', 'bind', 'getsockname', 'sendto', 'sendmsg', 'sendmmsg']

/**
 * The arguments before a command that strace is to follow. `-D` leaves the command as our own child, `-y` names the file
 * behind each descriptor, and `-xx` prints all text as hex, so that no path or data can look like syntax.
 */
export const straceArguments = (
  output: string,
  { files = true, connections = false, slowsSyncs = false } = {},
): string[] => [
  ...['-D', '-f', '--seccomp-bpf', '-q', '-y', '-xx', '-s', String(MAX_WRITE_BYTES)],
  ...[
    '-e',
    'signal=none',
    '-e',
    `trace=${[...(files ? CALLS : []), ...(connections ? CONNECTING : [])].join()}`,
    '-o',
    output,
  ],
  ...(slowsSyncs ? ['-e', `inject=fsync,fdatasync:delay_enter=${SLOW_SYNC_MS}ms`] : []),
]

/** Why no process can be traced here, if none can. */
export async function whyNoTracer(): Promise<string | undefined> {
  try {
    // Without `-D`, strace's own failure is the exit code. prlimit is what makes a traced write fail.
    await promisify(execFile)('strace', [...straceArguments('/dev/null').slice(1), 'prlimit', '--version'])
    return undefined
  } catch (error) {
    const { code, stderr } = error as NodeJS.ErrnoException & { stderr?: string }
    if (code === 'ENOENT') return 'strace is not installed'
    return `strace cannot run here (${stderr?.trim().split('\n').at(-1) || messageOf(error)})`
  }
}
