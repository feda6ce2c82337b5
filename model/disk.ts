/** A disk in memory. Values are never changed in place, so a copy costs one entry a file. */
export class Disk {
  readonly #files: Map<string, unknown>

  constructor(files: Iterable<[string, unknown]> = []) {
    this.#files = new Map(files)
  }

  get<T>(name: string): T | undefined {
    return this.#files.get(name) as T | undefined
  }

  set<T>(name: string, value: T): void {
    this.#files.set(name, value)
  }

  fork(): Disk {
    return new Disk(this.#files)
  }
}
