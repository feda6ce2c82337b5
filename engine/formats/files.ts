import { createReadStream } from 'node:fs'
import { stat } from 'node:fs/promises'
import { pipeline, Readable } from 'node:stream'
import { text } from 'node:stream/consumers'
import split from 'split2'
import type * as z from 'zod'
import { messageOf, UsageError } from '../../model/errors.ts'

export const MAX_JSON_BYTES = 64 * 2 ** 20
export const MAX_LINES_BYTES = 512 * 2 ** 20

/** The file's text in pieces, without a byte-order mark. */
async function* textOf(path: string, maxBytes: number, fatal = true): AsyncGenerator<string> {
  try {
    const tooLarge = new Error(`it is larger than the limit of ${maxBytes / 2 ** 20} MiB`)
    if ((await stat(path)).size > maxBytes) throw tooLarge
    let length = 0
    for await (const piece of Readable.toWeb(createReadStream(path)).pipeThrough(
      new TextDecoderStream('utf-8', { fatal }),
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

/** The lines of a log, which may hold any bytes between the lines that count. */
export async function* readLines(path: string): AsyncGenerator<string, undefined> {
  const input = Readable.from(textOf(path, MAX_LINES_BYTES, false))
  // The loop throws a read error. One that comes after a wrong line has ended the loop is no news.
  yield* pipeline(input, split(), () => {})
}

export function parseJson(text: string, place: string): unknown {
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

/** `what` names the format, with its article, and `newest` is its latest version. */
export function conform<T>(schema: z.ZodType<T>, value: unknown, place: string, what: string, newest = 1): T {
  const version = (value as { version?: unknown } | null)?.version
  if (typeof version === 'number' && version > newest) {
    throw new UsageError(
      `${place} has format version ${version}, and this steerproof reads ${newest}. Upgrade steerproof.`,
    )
  }
  const parsed = schema.safeParse(value)
  if (parsed.success) return parsed.data
  throw new UsageError(`${place} is not ${what}: ${issueInWords(parsed.error)}. See docs/formats.md.`)
}

export async function readJson<T>(path: string, schema: z.ZodType<T>, what: string, newest = 1): Promise<T> {
  return conform(schema, parseJson(await text(textOf(path, MAX_JSON_BYTES)), path), path, what, newest)
}
