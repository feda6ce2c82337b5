import { dirname } from 'node:path'
import { findTokens } from '../../model/tokens.ts'
import { applyCall, pathIn, WRITES } from './file-calls.ts'
import type { FileSystem, TreeChange } from './file-system.ts'
import { dataOf, hexOf, inHex, type SystemCall, textOf } from './system-calls.ts'
import type { Trace, TraceEvent } from './trace.ts'

/** Past these, one life of a target is flooding. A byte of data is four of trace. */
export const MAX_TRACE_BYTES = 512 * 2 ** 20
export const MAX_CHANGES = 50_000

/** What a traced process has done, as far as the order of a history depends on it. */
export type Action = { pid: number } & (
  | { type: 'change'; change: TreeChange }
  /** It has written a line of the protocol, or begun a request to the scripted model. */
  | { type: 'line' | 'request' }
  /** It has sent something to another process, or ended. */
  | { type: 'message' }
)

/** How to tell the engine's own channels in a trace. */
export interface Channels {
  stdout: string
  stderr: string
  /** The start of each request to the scripted model. */
  request: string
}

const NEWLINE = inHex('\n')

/** Follows one life of a target: it keeps the files in memory up to date, and says what happened in which order. */
export class Recorder {
  /** What the life has done that no crash image can hold. */
  problem: string | undefined
  /** A file of another execution that it has changed. */
  strayed: string | undefined
  /** The files outside the site that it has written input to. */
  readonly outside: Set<string> = new Set()
  readonly #trace: Trace
  readonly #files: FileSystem
  readonly #channels: Channels
  readonly #earlierOutside: ReadonlySet<string>
  readonly #request: string
  readonly #modelSockets = new Set<string>()
  readonly #maxBytes: number
  #changes = 0

  constructor(trace: Trace, files: FileSystem, channels: Channels, earlierOutside: ReadonlySet<string>) {
    this.#trace = trace
    this.#files = files
    this.#channels = channels
    this.#earlierOutside = earlierOutside
    this.#request = inHex(channels.request)
    this.#maxBytes = trace.bytes + MAX_TRACE_BYTES
  }

  get isFlooded(): boolean {
    return this.#trace.bytes > this.#maxBytes || this.#changes > MAX_CHANGES
  }

  /** What has happened since the last read. */
  read(): Action[] {
    const actions: Action[] = []
    for (const event of this.#trace.read(this.#maxBytes)) this.#take(event, actions)
    this.#changes += actions.filter(({ type }) => type === 'change').length
    return actions
  }

  #take({ process: { pid, cwd }, call }: TraceEvent, actions: Action[]): void {
    const isSend = call && (WRITES.has(call.name) || call.name.startsWith('send'))
    const to = isSend ? textOf(call.args[0]) : ''
    if (!call) actions.push({ pid, type: 'message' })
    else if (/^(pipe|socket):/.test(to)) this.#sent(pid, to, call, actions)
    else {
      const change = call.value >= 0 ? applyCall(this.#files, call, cwd) : this.#refused(call, to)
      if (change) actions.push({ pid, type: 'change', change })
      else if (call.value >= 0) this.#elsewhere(call, to)
    }
  }

  #sent(pid: number, channel: string, call: SystemCall, actions: Action[]): void {
    if (!(call.value > 0) || channel === this.#channels.stderr) return
    const hex = hexOf(call)
    if (channel === this.#channels.stdout) {
      for (let lines = hex.split(NEWLINE).length - 1; lines > 0; lines--) actions.push({ pid, type: 'line' })
    } else if (hex.startsWith(this.#request)) {
      this.#modelSockets.add(channel)
      actions.push({ pid, type: 'request' })
    } else if (!this.#modelSockets.has(channel)) actions.push({ pid, type: 'message' })
  }

  /** The limit on the size of files, which stands for a full disk, has made a write fail. */
  #refused({ result }: SystemCall, to: string): TreeChange | undefined {
    const file = result.includes('EFBIG') ? pathIn(this.#files, to) : undefined
    return file === undefined ? undefined : { file, change: 'write', failed: true, after: this.#files.tree }
  }

  #elsewhere(call: SystemCall, to: string): void {
    const { root } = this.#files
    const isOpen = /^(open|creat)/.test(call.name)
    const path = isOpen ? textOf(call.result) : to
    if (!path.startsWith('/') || path === root || pathIn(this.#files, path) !== undefined) return
    const flags = call.args.find((argument) => argument.includes('O_')) ?? ''
    // Sites have a folder to themselves.
    if (path.startsWith(`${dirname(root)}/`)) this.strayed ??= path
    else if (!isOpen && !path.startsWith('/dev/') && findTokens(dataOf(call).toString('latin1')).length > 0)
      this.outside.add(path)
    else if (isOpen && !flags.includes('O_WRONLY') && this.#earlierOutside.has(path))
      this.problem ??= `it keeps input in ${path}, which is outside its data folder and its home`
  }
}
