import { join } from 'node:path'
import { jsonIn } from '../formats/log-lines.ts'
import { writeText } from '../formats/output-files.ts'
import type { TreeChange } from '../storage/file-system.ts'
import type { FileTree } from '../storage/file-tree.ts'
import { contentOf, EMPTY_TREE, emptyFile, entriesOf, withEntry, written } from '../storage/file-tree.ts'
import { writeFolder } from '../storage/folders.ts'
import type { Mask, MaskBytes } from './secrets.ts'
import { maskBytesFor, maskFor } from './secrets.ts'

const MAX_WRITE_BYTES = 4096

export interface RawRequest {
  method: string
  path: string
  headers: object
  body: string
}

type Write = Omit<TreeChange, 'after'>

const asLines = (values: readonly object[]): string => values.map((value) => `${JSON.stringify(value)}\n`).join('')

/** What the processes of one run print, ask and write, and the data that they leave. Secrets are masked when it is saved. */
export class EvidenceLog {
  readonly #mask: Mask
  readonly #maskBytes: MaskBytes
  readonly #outputs = new Map<number, string>()
  readonly #requests: (RawRequest & { process: number })[] = []
  readonly #writes: (Write & { process: number })[] = []
  readonly #folders = new Map<string, FileTree>()

  constructor(env: Readonly<Record<string, string>>) {
    this.#mask = maskFor(env)
    this.#maskBytes = maskBytesFor(env)
  }

  printed(process: number, text: string): void {
    this.#outputs.set(process, (this.#outputs.get(process) ?? '') + text)
  }

  asked(process: number, request: RawRequest): void {
    this.#requests.push({ process, ...request })
  }

  wrote(process: number, change: Write): void {
    this.#writes.push({ process, ...change })
  }

  /** The data that the next process finds. */
  crashed(tree: FileTree): void {
    this.#folders.set(`data-at-crash-${this.#folders.size + 1}`, tree)
  }

  ended(tree: FileTree): void {
    this.#folders.set(this.#folders.size > 0 ? 'data-after-recovery' : 'data-at-end', tree)
  }

  async saveIn(folder: string): Promise<void> {
    const mask = this.#mask
    for (const [process, text] of this.#outputs) await writeText(join(folder, `process-${process}.log`), mask(text))
    const requests = this.#requests.map(({ path, headers, body, ...rest }) => ({
      ...rest,
      path: mask(path),
      headers: Object.fromEntries(Object.entries(headers).map(([name, value]) => [name, mask(String(value))])),
      body: jsonIn(mask(body)) ?? mask(body),
    }))
    await writeText(join(folder, 'model-requests.jsonl'), asLines(requests))
    const writes = this.#writes.map(({ process, change, file, failed, written }) => ({
      process,
      change,
      file: mask(file),
      failed,
      offset: written?.offset,
      bytes: written?.data.length,
      text:
        written && change === 'write' ? this.#maskBytes(written.data).toString('utf8', 0, MAX_WRITE_BYTES) : undefined,
    }))
    await writeText(join(folder, 'writes.jsonl'), asLines(writes))
    for (const [name, tree] of this.#folders) writeFolder(join(folder, name), this.#masked(tree))
  }

  #masked(tree: FileTree): FileTree {
    let masked = EMPTY_TREE
    for (const [path, entry] of entriesOf(tree)) {
      // A link may lead out of the folder, and whoever sends the folder on would send that too.
      if (entry.kind === 'link') continue
      const file = entry.kind === 'file' && written(emptyFile(entry.mode), 0, this.#maskBytes(contentOf(entry)))
      masked = withEntry(masked, this.#mask(path), file ? { ...file, changedAt: entry.changedAt } : entry)
    }
    return masked
  }
}
