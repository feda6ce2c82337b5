import { type ChildProcess, spawn } from 'node:child_process'
import { createInterface } from 'node:readline'
import type { Readable, Writable } from 'node:stream'
import { setTimeout as sleep } from 'node:timers/promises'
import { messageOf } from '../../model/errors.ts'
import { type EngineLine, HostLine } from '../../model/lines.ts'
import { issueInWords } from '../formats/files.ts'
import { killGroup, watchGroup } from './scratch.ts'

/** Limits on one life of a target. Past any of them it is flooding. */
export const MAX_OUTPUT_BYTES = 32 * 2 ** 20
export const MAX_LINES = 50_000
const TAIL_CHARS = 1500
const PIPES_CLOSE_MS = 2000

export interface Launch {
  file: string
  args: readonly string[]
  cwd: string
  env: NodeJS.ProcessEnv
}

/** A target's process group, as a source of checked protocol lines. */
export class Child {
  /** Resolves when the process is gone, with whether it was our SIGKILL that ended it. */
  readonly gone: Promise<boolean>
  readonly #process: ChildProcess
  #tail = ''
  #isKilled = false

  constructor({ file, args, cwd, env }: Launch, onLine: (line: HostLine) => void, onFailure: (what: string) => void) {
    const child = spawn(file, args, { cwd, env, detached: true, stdio: ['pipe', 'pipe', 'pipe', 'pipe'] })
    this.#process = child
    const unwatch = child.pid ? watchGroup(child.pid) : () => {}
    const fail = (what: string): void => {
      if (!this.#isKilled) onFailure(what)
    }
    const closed = new Promise((resolve) => child.once('close', resolve))
    this.gone = new Promise((resolve) => {
      child.once('error', (error) => {
        fail(`could not be started (${messageOf(error)})`)
        resolve(false)
      })
      child.once('exit', async (code, signal) => {
        if (child.pid) killGroup(child.pid)
        // The pipes close when the last process that shares them is dead, and its last words have been read.
        await Promise.race([closed, sleep(PIPES_CLOSE_MS, undefined, { ref: false })])
        for (const pipe of child.stdio) pipe?.destroy()
        unwatch()
        fail(`ended by itself (${signal ?? `exit code ${code}`})`)
        resolve(this.#isKilled && signal === 'SIGKILL')
      })
    })
    // A pipe breaks when the process dies, and that is reported above.
    for (const pipe of child.stdio) pipe?.on('error', () => {})
    this.#listen(child.stdout as Readable, child.stderr as Readable, onLine, fail)
  }

  get lastOutput(): string {
    return this.#tail.trim()
  }

  send(line: EngineLine, isBlocking = false): void {
    ;(this.#process.stdio[isBlocking ? 3 : 0] as Writable | undefined)?.write(`${JSON.stringify(line)}\n`)
  }

  kill(): void {
    if (this.#isKilled) return
    this.#isKilled = true
    const { pid, exitCode, signalCode } = this.#process
    if (pid && exitCode === null && signalCode === null) killGroup(pid)
  }

  #remember(text: string): void {
    this.#tail = (this.#tail + text.slice(-TAIL_CHARS)).slice(-TAIL_CHARS)
  }

  #listen(stdout: Readable, stderr: Readable, onLine: (line: HostLine) => void, fail: (what: string) => void): void {
    let bytes = 0
    let lines = 0
    for (const stream of [stdout, stderr]) {
      stream.setEncoding('utf8').on('data', (chunk: string) => {
        bytes += chunk.length
        if (stream === stderr || bytes > MAX_OUTPUT_BYTES) this.#remember(chunk)
        if (bytes > MAX_OUTPUT_BYTES) fail(`flooded its output with more than ${MAX_OUTPUT_BYTES / 2 ** 20} MiB`)
      })
    }
    createInterface({ input: stdout }).on('line', (text) => {
      if (this.#isKilled) return
      const line = ++lines > MAX_LINES ? `flooded its output with more than ${MAX_LINES} lines` : parseLine(text)
      if (typeof line === 'object') onLine(line)
      else if (line) {
        this.#remember(`${text}\n`)
        fail(line)
      }
    })
  }
}

/** A protocol line, what is wrong with the text, or nothing for a blank line. */
export function parseLine(text: string): HostLine | string | undefined {
  if (text.trim() === '') return undefined
  try {
    const parsed = HostLine.safeParse(JSON.parse(text.trim()))
    return parsed.success
      ? parsed.data
      : `printed a line that the protocol does not have (${issueInWords(parsed.error)})`
  } catch {
    return 'printed a line that is not JSON; anything but the protocol belongs on standard error'
  }
}
