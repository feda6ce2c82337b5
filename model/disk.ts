/** A disk in memory. Values are never changed in place, so a copy costs one entry a file. */
export class Disk {
  readonly #files: Map<string, unknown>

  /** How often it, or what it is a copy of, has been written. */
  writes: number

  constructor(original?: Disk) {
    this.#files = new Map(original ? original.#files : [])
    this.writes = original?.writes ?? 0
  }

  get<T>(name: string): T | undefined {
    return this.#files.get(name) as T | undefined
  }

  set<T>(name: string, value: T): void {
    this.writes++
    this.#files.set(name, value)
  }
}
