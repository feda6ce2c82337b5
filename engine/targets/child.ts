import { type ChildProcess, spawn } from 'node:child_process'
import { readlinkSync } from 'node:fs'
import type { Readable, Writable } from 'node:stream'
import { setTimeout as sleep } from 'node:timers/promises'
import split from 'split2'
import { messageOf } from '../../model/errors.ts'
import { type EngineLine, HostLine } from '../../model/lines.ts'
import { issueInWords } from '../formats/files.ts'
import { straceArguments } from '../storage/strace.ts'
import { Trace } from '../storage/trace.ts'
import { asLine } from './as-line.ts'
import { isRunnable, isTracer, kill, killTagged, newTag, taggedPids, tagging } from './descendants.ts'
import type { Cause } from './failures.ts'
import { MOVED, type Moving } from './moving.ts'
import type { Network } from './network.ts'
import { newTracePath, watchGroup } from './scratch.ts'
import { type Mask, maskedIn } from './secrets.ts'

/** Limits on one life of a target. Past any of them it is flooding. */
export const MAX_OUTPUT_BYTES = 32 * 2 ** 20
export const MAX_LINES = 50_000
const TAIL_CHARS = 1500
/** More is kept than is shown, so that a secret is masked before it is cut. */
const KEPT_CHARS = 64 * 1024
/** A runtime may wait a moment before it writes, so it counts as still only after this many idle samples in a row. */
const STILL_SAMPLES = 10
const SAMPLE_MS = 50
const PIPES_CLOSE_MS = 2000

export interface Launch {
  file: string
  args: readonly string[]
  cwd: string
  env: NodeJS.ProcessEnv
  network: Network
  mask: Mask
  slowsSyncs?: boolean | undefined
  /** Gets what it prints beside the protocol, unmasked. */
  onOutput?: ((text: string) => void) | undefined
}

/** Whoever has the process for its present life. */
export interface Listener {
  /** A line that says nothing is counted too, so that each can be found in the trace. */
  hear(line: HostLine | undefined): void
  fail(what: string, cause?: Cause): void
}

function pipeOf(pid: number | undefined, descriptor: number): string {
  try {
    return readlinkSync(`/proc/${pid}/fd/${descriptor}`)
  } catch {
    // The process has ended already, which is reported as such.
    return ''
  }
}

/** A target's process and all that it starts, as a source of checked protocol lines. */
export class Child {
  /** Resolves when the process is gone, with whether it was our SIGKILL that ended it. */
  readonly gone: Promise<boolean>
  readonly trace: Trace | undefined
  /** Its output, as the trace names it. */
  readonly pipes: { stdout: string; stderr: string }
  readonly #process: ChildProcess
  readonly #tag = newTag()
  readonly #watch: { dispose(): void } | undefined
  readonly #mask: Mask
  readonly #onOutput: Launch['onOutput']
  #listener: Listener | undefined
  /** Lines are still those of an earlier life. */
  #isMoving = false
  #isKilled = false
  #tail = ''
  #bytes = 0
  #lines = 0

  constructor({ file, args, cwd, env, network, mask, slowsSyncs, onOutput }: Launch, isTraced: boolean) {
    const tracePath = newTracePath()
    this.trace = isTraced ? new Trace(tracePath, cwd) : undefined
    this.#watch = network.watch?.(tracePath, () => this.#stop())
    this.#mask = mask
    this.#onOutput = onOutput
    const traced = { files: isTraced, connections: this.#watch !== undefined, slowsSyncs: isTraced && slowsSyncs }
    const tracing = traced.files || traced.connections ? ['strace', ...straceArguments(tracePath, traced)] : []
    const [program = file, ...rest] = [...network.entering(cwd), ...tagging(this.#tag), ...tracing, file, ...args]
    const child = spawn(program, rest, { cwd, env, detached: true, stdio: ['pipe', 'pipe', 'pipe', 'pipe'] })
    this.#process = child
    this.pipes = { stdout: pipeOf(child.pid, 1), stderr: pipeOf(child.pid, 2) }
    const unwatch = child.pid ? watchGroup(child.pid) : () => {}
    const closed = new Promise((resolve) => child.once('close', resolve))
    this.gone = new Promise((resolve) => {
      child.once('error', (error) => {
        this.#fail(`could not be started (${messageOf(error)})`)
        resolve(false)
      })
      child.once('exit', async (code, signal) => {
        if (child.pid) kill(-child.pid)
        killTagged(this.#tag)
        // The pipes close when the last process that shares them is dead, and its last words have been read.
        await Promise.race([closed, sleep(PIPES_CLOSE_MS, undefined, { ref: false })])
        for (const pipe of child.stdio) pipe?.destroy()
        unwatch()
        this.#fail(`ended by itself (${signal ?? `exit code ${code}`})`, 'died')
        resolve(this.#isKilled && signal === 'SIGKILL')
      })
    })
    // A pipe breaks when the process dies, and that is reported above.
    for (const pipe of child.stdio) pipe?.on('error', () => {})
    this.#listen(child.stdout as Readable, child.stderr as Readable)
  }

  get lastOutput(): string {
    return this.#mask(this.#tail).slice(-TAIL_CHARS).trim()
  }

  /** Starts a life with its first line. */
  begin(listener: Listener, line: EngineLine & Moving): void {
    this.#listener = listener
    this.#isMoving = line.moved !== undefined
    this.#tail = ''
    this.#bytes = this.#lines = 0
    this.send(line)
  }

  /** The lines of one tick go out in one write, so the target gets them together however fast it is. */
  send(line: EngineLine, isBlocking = false): void {
    const pipe = this.#process.stdio[isBlocking ? 3 : 0] as Writable | undefined
    pipe?.cork()
    pipe?.write(asLine(line))
    process.nextTick(() => pipe?.uncork())
  }

  kill(): void {
    if (this.#isKilled) return
    this.#isKilled = true
    this.#stop()
  }

  /** Sends SIGTERM to the target's own processes. Resolves when it has ended, or after that long. */
  terminate(graceMs: number): Promise<unknown> {
    for (const pid of this.#pids()) kill(pid, 'SIGTERM')
    return Promise.race([this.gone, sleep(graceMs, undefined, { ref: false })])
  }

  /** Resolves when none of its threads has been at work for a while, however slow the machine is. */
  async stillness(timeoutMs: number): Promise<void> {
    const deadline = performance.now() + timeoutMs
    for (let samples = 0; samples < STILL_SAMPLES && performance.now() < deadline; ) {
      await sleep(SAMPLE_MS)
      samples = this.#pids().some(isRunnable) ? 0 : samples + 1
    }
  }

  /** Resolves when none of its threads is at work. One can hand over to another while they are looked at, so that is done twice. */
  async pause(timeoutMs: number): Promise<void> {
    const deadline = performance.now() + timeoutMs
    const pids = this.trace?.livePids ?? this.#pids()
    while ((pids.some(isRunnable) || pids.some(isRunnable)) && performance.now() < deadline) await sleep(1)
  }

  async dispose(): Promise<void> {
    this.kill()
    await this.gone
    this.#watch?.dispose()
    this.trace?.dispose()
  }

  /** Without its tracer. */
  #pids(): number[] {
    const tagged = taggedPids(this.#tag)
    return tagged.length > 0 ? tagged.filter((pid) => !isTracer(pid)) : this.#process.pid ? [this.#process.pid] : []
  }

  /** Those that have left its group follow when it has exited. */
  #stop(): void {
    const { pid, exitCode, signalCode } = this.#process
    if (pid && exitCode === null && signalCode === null) kill(-pid)
  }

  #fail(what: string, cause?: Cause): void {
    if (!this.#isKilled) this.#listener?.fail(what, cause)
  }

  #remember(text: string): void {
    this.#onOutput?.(text)
    this.#tail = (this.#tail + text.slice(-KEPT_CHARS)).slice(-KEPT_CHARS)
  }

  #listen(stdout: Readable, stderr: Readable): void {
    for (const stream of [stdout, stderr]) {
      stream.setEncoding('utf8').on('data', (chunk: string) => {
        this.#bytes += chunk.length
        const isFlood = this.#bytes > MAX_OUTPUT_BYTES
        if (stream === stderr || isFlood) this.#remember(chunk)
        if (isFlood) this.#fail(`flooded its output with more than ${MAX_OUTPUT_BYTES / 2 ** 20} MiB`)
      })
    }
    stdout.pipe(split()).on('data', (text: string) => {
      if (this.#isKilled) return
      const line = ++this.#lines > MAX_LINES ? `flooded its output with more than ${MAX_LINES} lines` : parseLine(text)
      if (typeof line === 'string') {
        this.#remember(`${text}\n`)
        this.#fail(line)
      } else if (this.#isMoving) this.#isMoving = text !== MOVED
      else this.#listener?.hear(maskedIn(line, this.#mask))
    })
  }
}

/** A protocol line, what is wrong with the text, or nothing for a blank line. */
export function parseLine(text: string): HostLine | string | undefined {
  if (text.trim() === '') return undefined
  try {
    const value = JSON.parse(text.trim())
    const parsed = HostLine.safeParse(value)
    if (parsed.success) return parsed.data
    const issue = issueInWords(parsed.error)
    if (value?.type === 'description') return `describes itself wrongly (${issue}). See "Traits" in docs/protocol.md`
    if (value?.type === 'receipt')
      return `answered "send" with what is no receipt (${issue}). Return an object such as { status: 'accepted' }`
    return `printed a line that the protocol does not have (${issue})`
  } catch {
    return 'printed a line that is not JSON; anything but the protocol belongs on standard error'
  }
}
