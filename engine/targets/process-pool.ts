import type { Recorder } from '../storage/recorder.ts'
import type { Child } from './child.ts'

/** A process keeps all that its earlier lives left in memory, its trace grows, and their requests time out in the end. */
const MAX_LIVES = 200
const MAX_TRACE_BYTES = 256 * 2 ** 20
const MAX_AGE_MS = 120_000
/** A restart needs a second process while the first still has other work. */
const SPARE = 2

interface Member {
  child: Child
  startedAt: number
  /** The folders of the sites that it has served. */
  seen: Set<string>
  /** While it is idle: the recorder of its last life. */
  last?: Recorder | undefined
}

/** Processes that have loaded a runtime, and wait for another life. No process has two lives at one site. */
export class ProcessPool {
  /** What has shown that a used process is not like a new one. */
  doubt: string | undefined
  wasReused = false
  readonly #size: number
  /** Oldest first. */
  readonly #members = new Map<Child, Member>()

  constructor(workers: number) {
    this.#size = workers + SPARE
  }

  /** The oldest process is used up first, so that few are needed at a time. With none that can serve, it is 0. */
  warmth(folder: string): number {
    const member = this.#find(folder)
    return member ? this.#members.size - [...this.#members.values()].indexOf(member) : 0
  }

  take(folder: string): Child | undefined {
    const member = this.#find(folder)
    if (!member) return undefined
    this.#wake(member)
    member.seen.add(folder)
    this.wasReused = true
    return member.child
  }

  /** Notes a new process, and makes room for it. */
  add(child: Child, folder: string): void {
    const oldest = this.#members.size >= this.#size && this.#find('')
    if (oldest) this.#drop(oldest)
    const member = { child, startedAt: performance.now(), seen: new Set([folder]) }
    this.#members.set(child, member)
    child.gone.then(() => this.#drop(member))
  }

  /** Takes back a process whose life has ended quietly. Returns false if it cannot have another. */
  keep(child: Child, recorder: Recorder | undefined): boolean {
    const member = this.#members.get(child)
    if (!member || (child.trace?.bytes ?? 0) > MAX_TRACE_BYTES) return false
    if (member.seen.size >= MAX_LIVES || performance.now() > member.startedAt + MAX_AGE_MS) return false
    member.last = recorder
    return true
  }

  /** A life that is over must do no more, least of all to files that another life has by now. */
  noteStray(): void {
    this.doubt ??= 'a used process went back to an earlier data folder'
  }

  async dispose(): Promise<void> {
    await Promise.all([...this.#members.values()].map((member) => this.#drop(member)))
  }

  #find(folder: string): Member | undefined {
    for (const member of this.#members.values()) if (member.last && !member.seen.has(folder)) return member
    return undefined
  }

  #wake(member: Member): void {
    if (member.last?.read().some(({ type }) => type === 'change') || member.last?.hasStrayed) this.noteStray()
    member.last = undefined
  }

  /** One that is not idle belongs to its site. */
  async #drop(member: Member): Promise<void> {
    this.#members.delete(member.child)
    if (!member.last) return
    member.child.kill()
    this.#wake(member)
    await member.child.dispose()
  }
}
