import type { Child } from './child.ts'

/** A process keeps all that its earlier lives left in memory, and its trace grows. */
const MAX_LIVES = 200
const MAX_TRACE_BYTES = 64 * 2 ** 20
/** A restart needs a second process while the first still has other work. */
const SPARE = 2

/** Processes that have loaded a runtime, and wait for another life. No process has two lives at one site. */
export class ProcessPool {
  /** What has shown that a used process is not like a new one. */
  doubt: string | undefined
  wasReused = false
  readonly #size: number
  /** The folders of the sites that each process has served. */
  readonly #seen = new Map<Child, Set<string>>()
  readonly #idle = new Set<Child>()

  constructor(workers: number) {
    this.#size = workers + SPARE
  }

  /** A process that can serve this site now. The most used comes first, so that few are needed at a time. */
  find(folder: string): Child | undefined {
    return this.#byUse().find((child) => !this.#seen.get(child)?.has(folder))
  }

  take(folder: string): Child | undefined {
    const child = this.find(folder)
    if (!child) return undefined
    this.wasReused = true
    this.#idle.delete(child)
    this.#seen.get(child)?.add(folder)
    return child
  }

  /** Notes a new process, and makes room for it. */
  add(child: Child, folder: string): void {
    if (this.#seen.size >= this.#size) this.#drop(this.#byUse()[0])
    this.#seen.set(child, new Set([folder]))
    child.gone.then(() => this.#drop(child))
  }

  /** Takes back a process whose life has ended at rest. Returns false if it cannot have another. */
  keep(child: Child): boolean {
    const { livePids = [], bytes = 0 } = child.trace ?? {}
    // A server that the adapter has started would outlive the life.
    const canServe =
      livePids.length === 1 && bytes < MAX_TRACE_BYTES && (this.#seen.get(child)?.size ?? MAX_LIVES) < MAX_LIVES
    if (canServe) this.#idle.add(child)
    return canServe
  }

  async dispose(): Promise<void> {
    await Promise.all([...this.#idle].map((child) => this.#drop(child)))
  }

  #byUse(): Child[] {
    const lives = (child: Child): number => this.#seen.get(child)?.size ?? 0
    return [...this.#idle].sort((a, b) => lives(b) - lives(a))
  }

  async #drop(child: Child | undefined): Promise<void> {
    if (!child) return
    this.#seen.delete(child)
    // One that is not idle belongs to its site.
    if (this.#idle.delete(child)) await child.dispose()
  }
}
