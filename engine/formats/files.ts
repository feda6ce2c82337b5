import { createReadStream, statSync } from 'node:fs'
import { mkdir, stat, writeFile } from 'node:fs/promises'
import { dirname } from 'node:path'
import { createInterface } from 'node:readline'
import { Readable } from 'node:stream'
import { text } from 'node:stream/consumers'
import writeFileAtomic from 'write-file-atomic'
import type * as z from 'zod'
import { messageOf, UsageError } from '../../model/errors.ts'

export const MAX_JSON_BYTES = 64 * 2 ** 20
export const MAX_LINES_BYTES = 512 * 2 ** 20
const VERSION = 1

/** A reader never sees half of the file. */
export async function writeText(path: string, text: string): Promise<void> {
  try {
    await mkdir(dirname(path), { recursive: true })
    // To rename a file over a pipe or a device, such as /dev/null, would replace it.
    const isSpecial = statSync(path, { throwIfNoEntry: false })?.isFile() === false
    await (isSpecial ? writeFile(path, text) : writeFileAtomic(path, text))
  } catch (error) {
    throw new UsageError(`cannot write ${path}: ${messageOf(error)}. Choose a place that you can write to.`)
  }
}

export const writeJson = (path: string, value: unknown): Promise<void> =>
  writeText(path, `${JSON.stringify(value, null, 2)}\n`)

/** The file's text in pieces, without a byte-order mark. */
async function* textOf(path: string, maxBytes: number): AsyncGenerator<string> {
  try {
    const tooLarge = new Error(`it is larger than the limit of ${maxBytes / 2 ** 20} MiB`)
    if ((await stat(path)).size > maxBytes) throw tooLarge
    let length = 0
    for await (const piece of Readable.toWeb(createReadStream(path)).pipeThrough(
      new TextDecoderStream('utf-8', { fatal: true }),
    )) {
      // A pipe has no size to ask for.
      length += piece.length
      if (length > maxBytes) throw tooLarge
      yield piece
    }
  } catch (error) {
    throw new UsageError(
      `cannot read ${path}: ${messageOf(error)}. Give the path of a UTF-8 text file within the limit.`,
    )
  }
}

export interface JsonLine {
  value: unknown
  /** The file and the line, for messages. */
  place: string
}

export async function* readJsonLines(path: string): AsyncGenerator<JsonLine, undefined> {
  let number = 0
  const lines = createInterface({
    input: Readable.from(textOf(path, MAX_LINES_BYTES)),
    crlfDelay: Number.POSITIVE_INFINITY,
  })
  // The loop throws a read error. One that comes after a wrong line has ended the loop is no news.
  lines.on('error', () => {})
  for await (const line of lines) {
    const place = `${path}, line ${++number}`
    if (line.trim()) yield { value: parseJson(line.trim(), place), place }
  }
}

function parseJson(text: string, place: string): unknown {
  try {
    return JSON.parse(text)
  } catch (error) {
    const position = /position (\d+)/.exec(messageOf(error))?.[1]
    const line = position && text.includes('\n') ? `, line ${text.slice(0, Number(position)).split('\n').length}` : ''
    throw new UsageError(
      `${place}${line}: not JSON (${messageOf(error).replace(/\s+/g, ' ')}). Fix it, or save it again.`,
    )
  }
}

export const issueInWords = ({ issues: [issue] }: z.ZodError): string =>
  `${issue?.path.length ? `field ${issue.path.join('.')}: ` : ''}${issue?.message}`

/** `what` names the format, with its article. In a format that is not ours, a `version` means something else. */
export function conform<T>(schema: z.ZodType<T>, value: unknown, place: string, what: string, isOurs = true): T {
  const version = (value as { version?: unknown } | null)?.version
  if (isOurs && typeof version === 'number' && version > VERSION) {
    throw new UsageError(
      `${place} has format version ${version}, and this steerproof reads ${VERSION}. Upgrade steerproof.`,
    )
  }
  const parsed = schema.safeParse(value)
  if (parsed.success) return parsed.data
  throw new UsageError(`${place} is not ${what}: ${issueInWords(parsed.error)}. See docs/formats.md.`)
}

export async function readJson<T>(path: string, schema: z.ZodType<T>, what: string): Promise<T> {
  return conform(schema, parseJson(await text(textOf(path, MAX_JSON_BYTES)), path), path, what)
}
