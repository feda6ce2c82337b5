import { type ChildProcess, spawn } from 'node:child_process'
import { once } from 'node:events'
import { readdirSync, readFileSync, statSync } from 'node:fs'
import type { Server } from 'node:net'
import { join } from 'node:path'
import { TargetError } from '../../model/errors.ts'
import { findProgram, shell, systemPath } from './system-programs.ts'

/** Runs in the namespace, and keeps it alive. For each message it opens a socket there, and hands it to the engine. */
const HOLDER = `process.on('disconnect', process.exit).on('message', () => {
  const socket = require('node:net').createServer().listen(0, '127.0.0.1', () => process.send('', socket, () => socket.close()))
}).send('')`

/** A socket with a path belongs to no network namespace, so each is covered up. */
const SET_UP = `node=$1 holder=$2; shift 2
  ip link set lo up || exit
  for socket in "$@"; do mount --bind /dev/null "$socket" || [ ! -S "$socket" ] || exit; done
  exec "$node" -e "$holder"`

/** How to make the namespaces and how to enter them: with root's rights, or else inside a user namespace. */
const WAYS = [
  { make: [], enter: [] },
  { make: ['--map-current-user', '--keep-caps'], enter: ['--user', '--preserve-credentials'] },
]

function orNone<T>(read: () => T[]): T[] {
  try {
    return read()
  } catch {
    // What this user cannot see, a target cannot either.
    return []
  }
}

/** Not through links or into other file systems, which can be slow, and only as deep as services keep their sockets. */
const socketsUnder = (folder: string, depth: number): string[] =>
  orNone(() => readdirSync(folder, { withFileTypes: true })).flatMap((entry) => {
    const path = join(folder, entry.name)
    return entry.isDirectory()
      ? depth > 0
        ? socketsUnder(path, depth - 1)
        : []
      : orNone(() => (statSync(path).isSocket() ? [path] : []))
  })

/** Those that this machine's programs listen on, and those that a container was given. */
function socketPaths(): string[] {
  const bound = orNone(() => [...(readFileSync('/proc/net/unix', 'utf8').match(/(?<= )\/.*$/gm) ?? [])])
  return [...new Set([...bound, ...socketsUnder('/run', 1)])]
}

/** A network with only loopback, which all targets of this process share. */
export class Namespace {
  readonly #holder: ChildProcess
  readonly #enter: string[]
  #last: Promise<unknown> = Promise.resolve()

  constructor(holder: ChildProcess, enter: string[]) {
    this.#holder = holder
    this.#enter = enter
    holder.unref()
    holder.channel?.unref()
  }

  /** What goes before a command to run it in there. To enter the mounts resets the working folder. */
  entering(cwd: string): string[] {
    return [...this.#enter, shell(), '-c', 'cd "$0" && exec "$@"', cwd]
  }

  /** A socket that listens on its loopback, and is served from outside. */
  listen(): Promise<Server> {
    const holder = this.#holder
    const socket = this.#last.then(async () => {
      if (!holder.connected)
        throw new TargetError("The process that holds the targets' network has ended. Run the command again.")
      holder.channel?.ref()
      holder.send('')
      return (await once(holder, 'message').finally(() => holder.channel?.unref()))[1] as Server
    })
    this.#last = socket.catch(() => {})
    return socket
  }
}

async function makeNamespace(): Promise<Namespace | undefined> {
  const [unshare, nsenter] = [findProgram('unshare'), findProgram('nsenter')]
  if (!unshare || !nsenter) return undefined
  for (const { make, enter } of WAYS) {
    const command = [shell(), '-c', SET_UP, 'sh', process.execPath, HOLDER, ...socketPaths()]
    const holder = spawn(unshare, ['--net', '--mount', '--propagation=slave', ...make, ...command], {
      env: { PATH: systemPath() },
      detached: true,
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    })
    const isReady = await new Promise((resolve) => {
      holder.once('message', () => resolve(true))
      for (const end of ['exit', 'error']) holder.once(end, () => resolve(false))
    })
    if (isReady) return new Namespace(holder, [nsenter, `--target=${holder.pid}`, '--net', '--mount', ...enter])
  }
  return undefined
}

let shared: Promise<Namespace | undefined> | undefined

/** Nothing, where the kernel refuses it or the tools are missing. */
export function namespace(): Promise<Namespace | undefined> {
  shared ??= makeNamespace()
  return shared
}
