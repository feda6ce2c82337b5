import type { Disk } from '../../model/disk.ts'
import type { LogRecord } from '../../model/vocabulary.ts'
import type { Lease, Medium, Offer } from './log-store.ts'

/** Text files by name. A missing file reads as empty. */
export interface Files {
  read(name: string): string
  /** In any unit, without reading the file. */
  size(name: string): number
  append(name: string, text: string): void
  /** In one step: a crash leaves the old text or the new. */
  replace(name: string, text: string): void
}

export const filesOn = (disk: Disk): Files => ({
  read: (name) => disk.get<string>(name) ?? '',
  size: (name) => disk.get<string>(name)?.length ?? 0,
  append: (name, text) => disk.set(name, (disk.get<string>(name) ?? '') + text),
  replace: (name, text) => disk.set(name, text),
})

interface Line {
  records: readonly LogRecord[]
  /** The length of the log with this batch. */
  length: number
}

/** One batch a line. A line counts only once its newline is written, which makes a batch atomic. */
export class JsonlMedium implements Medium {
  protected readonly files: Files
  /** By session: the log after this host's last append. Whole lines never change, so at that size it is the same log. */
  readonly #left = new Map<string, { size: number; length: number }>()

  constructor(files: Files) {
    this.files = files
  }

  atomically<T>(work: () => T): T {
    return work()
  }

  length(session: string): number {
    return this.#knownLength(session) ?? this.parse(this.#lines(session).slice(-1))[0]?.length ?? 0
  }

  read(session: string): LogRecord[] {
    return this.parse(this.#lines(session)).flatMap(({ records }) => records)
  }

  append(session: string, records: readonly LogRecord[]): void {
    const name = `${session}.jsonl`
    if (this.#knownLength(session) === undefined) this.dropTornTail(name)
    const length = this.length(session) + records.length
    this.files.append(name, `${JSON.stringify({ records, length } satisfies Line)}\n`)
    this.#left.set(session, { size: this.files.size(name), length })
  }

  tear(session: string, records: readonly LogRecord[]): void {
    const line = JSON.stringify({ records, length: this.length(session) + records.length } satisfies Line)
    this.files.append(`${session}.jsonl`, line.slice(0, line.length / 2))
  }

  lease(session: string): Lease | undefined {
    return JSON.parse(this.files.read(`${session}.lease`) || 'null') ?? undefined
  }

  setLease(session: string, lease: Lease): void {
    this.files.replace(`${session}.lease`, JSON.stringify(lease))
  }

  offers(session: string): readonly Offer[] {
    return JSON.parse(this.files.read(`${session}.offers`) || '[]')
  }

  setOffers(session: string, offers: readonly Offer[]): void {
    this.files.replace(`${session}.offers`, JSON.stringify(offers))
  }

  protected parse(lines: string[]): Line[] {
    return lines.map((line) => JSON.parse(line))
  }

  /** Otherwise the next batch would be written onto half of an old one, and neither could be read. */
  protected dropTornTail(name: string): void {
    const text = this.files.read(name)
    if (text && !text.endsWith('\n')) this.files.replace(name, text.slice(0, text.lastIndexOf('\n') + 1))
  }

  #lines(session: string): string[] {
    return this.files.read(`${session}.jsonl`).split('\n').slice(0, -1)
  }

  #knownLength(session: string): number | undefined {
    const left = this.#left.get(session)
    return left?.size === this.files.size(`${session}.jsonl`) ? left.length : undefined
  }
}
