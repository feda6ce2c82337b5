import { findTokens } from '../../model/tokens.ts'
import { applyCall, applySync, isSync, pathIn, WRITES } from './file-calls.ts'
import type { FileSystem, TreeChange } from './file-system.ts'
import { dataOf, hexOf, inHex, type SystemCall, textOf } from './system-calls.ts'
import type { Trace, TraceEvent } from './trace.ts'

/** Past these, one life of a target is flooding. A byte of data is four of trace. */
export const MAX_TRACE_BYTES = 512 * 2 ** 20
export const MAX_CHANGES = 50_000

/** What a traced process has done, as far as the order of a history depends on it. */
export type Action = { pid: number } & (
  | { type: 'change'; change: TreeChange }
  /** A service has committed what it asked for. No trace shows that. */
  | { type: 'commit'; deliver(): void }
  /** It has written a line of the protocol. */
  | { type: 'line'; isReceipt: boolean }
  /** It has begun a request to the scripted model. */
  | { type: 'request' }
  /** It has sent something to another process, or ended. */
  | { type: 'message'; channel?: string; reply?: 'http' | 'line' | undefined }
)

/** How to tell the engine's own channels in a trace. */
export interface Channels {
  stdout: string
  stderr: string
  /** The start of each request to the scripted model. */
  request: string
  /** The loader's own folder, whose files hold code and no input. */
  cache?: string
  /** In a used process: the line after which this life's own begin. */
  firstLine: string | undefined
}

const NEWLINE = inHex('\n')
const RECEIPT = inHex('"receipt"')
/** A JSON-RPC response, or a receipt of our own protocol. */
const REPLY_LINE =
  /^\{("jsonrpc": ?"2.0", ?)?("id": ?[^,]+, ?)?("jsonrpc": ?"2.0", ?)?("result"|"error"|"type": ?"receipt")/m

function replyIn(call: SystemCall): 'http' | 'line' | undefined {
  const text = dataOf(call).toString('latin1')
  if (/^HTTP\/1\.[01] [2-5]/.test(text)) return 'http'
  return REPLY_LINE.test(text) ? 'line' : undefined
}

/** Follows one life of a target: it keeps the files in memory up to date, and says what happened in which order. */
export class Recorder {
  /** What the life has done that no crash image can hold. */
  problem: string | undefined
  /** It has turned to a file of another site. */
  hasStrayed = false
  /** The files outside the site that it has written input to. */
  readonly outside: Set<string> = new Set()
  readonly #trace: Trace
  readonly #files: FileSystem
  readonly #channels: Channels
  readonly #earlierOutside: ReadonlySet<string>
  readonly #request: string
  /** How the paths of all sites begin, and this one's. */
  readonly #sitesInHex: [string, string]
  readonly #modelSockets = new Set<string>()
  readonly #maxBytes: number
  #awaitedLine: string | undefined
  #changes = 0

  constructor(trace: Trace, files: FileSystem, channels: Channels, earlierOutside: ReadonlySet<string>) {
    this.#trace = trace
    this.#files = files
    this.#channels = channels
    this.#earlierOutside = earlierOutside
    this.#request = inHex(channels.request)
    this.#awaitedLine = channels.firstLine && inHex(channels.firstLine)
    this.#sitesInHex = [inHex(files.root.replace(/\d+$/, '')), inHex(files.root)]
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

  #take(event: TraceEvent, actions: Action[]): void {
    const {
      process: { pid, cwd },
      call,
      isUnfinished,
    } = event
    const isSend = call && (WRITES.has(call.name) || call.name.startsWith('send'))
    const to = isSend ? textOf(call.args[0]) : ''
    if (!call) actions.push({ pid, type: 'message' })
    else if (isSync(call)) this.#changed(pid, applySync(this.#files, { ...event, call }), actions)
    else if (/^(pipe|socket):/.test(to)) {
      if (!isUnfinished || this.#isMessage(to, call)) this.#sent(pid, to, call, actions)
    } else if (!isUnfinished) {
      const change = call.value >= 0 ? applyCall(this.#files, call, cwd) : this.#refused(call, to)
      if (change) this.#changed(pid, change, actions)
      else this.#elsewhere(call, to)
    }
  }

  #changed(pid: number, change: TreeChange | undefined, actions: Action[]): void {
    if (change)
      actions.push({ pid, type: 'change', change: { ...change, operations: this.#files.synced.operations.length } })
  }

  #sent(pid: number, channel: string, call: SystemCall, actions: Action[]): void {
    if (!(call.value > 0)) return
    if (this.#isMessage(channel, call)) actions.push({ pid, type: 'message', channel, reply: replyIn(call) })
    else if (channel === this.#channels.stdout) {
      for (const line of hexOf(call).split(NEWLINE).slice(0, -1)) {
        if (this.#awaitedLine === undefined) actions.push({ pid, type: 'line', isReceipt: line.includes(RECEIPT) })
        else if (line === this.#awaitedLine) this.#awaitedLine = undefined
      }
    } else if (hexOf(call).startsWith(this.#request)) {
      this.#modelSockets.add(channel)
      actions.push({ pid, type: 'request' })
    }
  }

  /** Whether it goes to another than the engine. */
  #isMessage(channel: string, call: SystemCall): boolean {
    const { stdout, stderr } = this.#channels
    if (channel === stdout || channel === stderr || this.#modelSockets.has(channel)) return false
    return !hexOf(call).startsWith(this.#request)
  }

  /** The limit on the size of files, which stands for a full disk, has made a write fail. */
  #refused({ result }: SystemCall, to: string): TreeChange | undefined {
    const file = result.includes('EFBIG') ? pathIn(this.#files, to) : undefined
    return file === undefined ? undefined : { file, change: 'write', failed: true, after: this.#files.tree }
  }

  #elsewhere(call: SystemCall, to: string): void {
    const [sites, own] = this.#sitesInHex
    const paths = to ? call.args.slice(0, 1) : call.args
    this.hasStrayed ||= paths.some(
      (path) => path.includes(sites) && !path.includes(own) && !path.startsWith('AT_FDCWD'),
    )
    const path = /^(open|creat)/.test(call.name) ? textOf(call.result) : to
    if (!(call.value >= 0) || !path.startsWith('/') || path.startsWith('/dev/') || path.startsWith(this.#files.root))
      return
    if (this.#channels.cache && path.startsWith(this.#channels.cache)) return
    if (to) {
      if (findTokens(dataOf(call).toString('latin1')).length > 0) this.outside.add(path)
    } else if (this.#earlierOutside.has(path) && !call.args.some((flags) => flags.includes('O_WRONLY')))
      this.problem ??= `it keeps input in ${path}, which is outside its data folder and its home`
  }
}
