import type { Disk } from '../../model/disk.ts'
import type { LogRecord } from '../../model/vocabulary.ts'
import type { Lease, Medium, Offer } from './log-store.ts'

/** Text files by name. A missing file reads as empty. */
export interface Files {
  read(name: string): string
  append(name: string, text: string): void
  /** In one step: a crash leaves the old text or the new. */
  replace(name: string, text: string): void
}

export const filesOn = (disk: Disk): Files => ({
  read: (name) => disk.get<string>(name) ?? '',
  append: (name, text) => disk.set(name, (disk.get<string>(name) ?? '') + text),
  replace: (name, text) => disk.set(name, text),
})

interface Line {
  records: LogRecord[]
  /** The length of the log with this batch. */
  length: number
}

/** One batch a line. A line counts only once its newline is written, which makes a batch atomic. */
export class JsonlMedium implements Medium {
  protected readonly files: Files

  constructor(files: Files) {
    this.files = files
  }

  atomically<T>(work: () => T): T {
    return work()
  }

  length(session: string): number {
    return this.parse(this.#lines(session).slice(-1))[0]?.length ?? 0
  }

  read(session: string): LogRecord[] {
    return this.parse(this.#lines(session)).flatMap(({ records }) => records)
  }

  append(session: string, records: readonly LogRecord[]): void {
    this.dropTornTail(`${session}.jsonl`)
    this.files.append(`${session}.jsonl`, `${this.#lineFor(session, records)}\n`)
  }

  tear(session: string, records: readonly LogRecord[]): void {
    const line = this.#lineFor(session, records)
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

  #lineFor(session: string, records: readonly LogRecord[]): string {
    return JSON.stringify({ records, length: this.length(session) + records.length })
  }
}
