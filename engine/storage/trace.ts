import { closeSync, openSync, readSync, rmSync } from 'node:fs'
import { resolve } from 'node:path'
import { parseCall, type SystemCall, textOf } from './system-calls.ts'

export interface TracedProcess {
  pid: number
  cwd: string
}

/** A call, or with none, the end of the process. */
export interface TraceEvent {
  process: TracedProcess
  thread: number
  call: SystemCall | undefined
  /** The call has only begun. What it sends can be read, and answered, before the trace shows its end. */
  isUnfinished?: boolean
  /** It is the end of such a call. */
  isResumed?: boolean
}

const UNFINISHED = ' <unfinished ...>'
const STARTS_TASK = /^(clone|v?fork)/
const piece = Buffer.allocUnsafe(2 ** 20)

/**
 * The trace of one process and all that it starts. It is a file, which strace flushes before it lets each call go on.
 * So once a process has said something, one read finds all that it did before, and no call has to wake the engine.
 */
export class Trace {
  readonly path: string
  /** How much has been read. */
  bytes = 0
  readonly #descriptor: number
  readonly #cwd: string
  /** By thread. */
  readonly #processes = new Map<number, TracedProcess>()
  readonly #unfinished = new Map<number, string>()
  /** The tasks that were seen before their start returned. They may have ended by the time that it does. */
  readonly #adopted = new Set<number>()
  /** The calls that their task has died in. They may have been carried out. */
  readonly #cutOff: string[] = []
  #partial = ''

  constructor(path: string, cwd: string) {
    this.path = path
    this.#descriptor = openSync(path, 'w+', 0o600)
    this.#cwd = cwd
  }

  get livePids(): number[] {
    return [...new Set(this.#processes.values())].map(({ pid }) => pid)
  }

  /** The paths in the calls that have begun, and whose end is not known. */
  get pathsInFlight(): string[] {
    return [...this.#unfinished.values(), ...this.#cutOff, this.#partial].flatMap((text) =>
      (text.match(/["<](?:\\x..){1,4096}[">]/g) ?? []).map(textOf),
    )
  }

  /** What has happened since the last read, up to `maxBytes` of trace in all. */
  *read(maxBytes: number): Generator<TraceEvent> {
    while (this.bytes <= maxBytes) {
      const length = readSync(this.#descriptor, piece, 0, piece.length, this.bytes)
      if (length === 0) return
      this.bytes += length
      const lines = piece.toString('latin1', 0, length).split('\n')
      lines[0] = this.#partial + lines[0]
      this.#partial = lines.pop() ?? ''
      for (const line of lines) {
        const event = this.#take(Number.parseInt(line, 10), line.slice(line.indexOf(' ')).trimStart())
        if (event) yield event
      }
    }
  }

  dispose(): void {
    closeSync(this.#descriptor)
    rmSync(this.path, { force: true })
  }

  #take(thread: number, text: string): TraceEvent | undefined {
    const process = this.#processes.get(thread) ?? this.#adopt(thread)
    if (text.startsWith('+++')) {
      this.#noteCutOff(this.#unfinished.get(thread))
      this.#unfinished.delete(thread)
      this.#processes.delete(thread)
      return thread === process.pid ? { process, thread, call: undefined } : undefined
    }
    if (text.endsWith(UNFINISHED)) {
      const begun = text.slice(0, -UNFINISHED.length)
      this.#unfinished.set(thread, begun)
      return {
        process,
        thread,
        call: { ...parseCall(`${begun}) = ?`), value: Number.POSITIVE_INFINITY },
        isUnfinished: true,
      }
    }
    const isResumed = text.startsWith('<...')
    const whole = isResumed ? this.#unfinished.get(thread) + text.slice(text.indexOf('>') + 1) : text
    const call = parseCall(whole)
    this.#unfinished.delete(thread)
    if (call.result.startsWith('?') && !call.result.includes('ERESTART')) this.#noteCutOff(whole)
    if (call.name.endsWith('chdir') && call.value === 0) process.cwd = resolve(process.cwd, textOf(call.args[0]))
    if (STARTS_TASK.test(call.name) && call.value > 0 && !this.#adopted.delete(call.value))
      this.#start(call.value, process, whole)
    return { process, thread, call, isResumed }
  }

  #noteCutOff(text: string | undefined): void {
    if (text) this.#cutOff.push(text)
  }

  #start(thread: number, parent: TracedProcess | undefined, how: string): TracedProcess {
    const process = parent && how.includes('CLONE_THREAD') ? parent : { pid: thread, cwd: parent?.cwd ?? this.#cwd }
    this.#processes.set(thread, process)
    return process
  }

  /** A new task can make calls before the call that started it has returned. */
  #adopt(thread: number): TracedProcess {
    const [parent = 0, how = ''] = [...this.#unfinished].find(([, text]) => STARTS_TASK.test(text)) ?? []
    this.#adopted.add(thread)
    return this.#start(thread, this.#processes.get(parent), how)
  }
}
