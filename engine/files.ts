import { mkdir, readFile, stat } from 'node:fs/promises'
import { dirname } from 'node:path'
import writeFileAtomic from 'write-file-atomic'
import type * as z from 'zod'
import { messageOf, UsageError } from '../model/errors.ts'

export const MAX_JSON_BYTES = 64 * 2 ** 20
const VERSION = 1

/** A reader never sees half of the file. */
export async function writeText(path: string, text: string): Promise<void> {
  try {
    await mkdir(dirname(path), { recursive: true })
    await writeFileAtomic(path, text)
  } catch (error) {
    throw new UsageError(`cannot write ${path}: ${messageOf(error)}. Choose a place that you can write to.`)
  }
}

export const writeJson = (path: string, value: unknown): Promise<void> =>
  writeText(path, `${JSON.stringify(value, null, 2)}\n`)

export async function readText(path: string, maxBytes: number): Promise<string> {
  try {
    const { size } = await stat(path)
    if (size > maxBytes) throw new Error(`it has ${size} bytes, and the limit is ${maxBytes}`)
    return new TextDecoder('utf-8', { fatal: true }).decode(await readFile(path))
  } catch (error) {
    throw new UsageError(`cannot read ${path}: ${messageOf(error)}. Give the path of a UTF-8 text file.`)
  }
}

export function parseJson(text: string, place: string): unknown {
  try {
    return JSON.parse(text)
  } catch (error) {
    const position = /position (\d+)/.exec(messageOf(error))?.[1]
    const line = position && text.includes('\n') ? `, line ${text.slice(0, Number(position)).split('\n').length}` : ''
    throw new UsageError(`${place}${line}: not JSON (${messageOf(error)}). Mend it, or save it again.`)
  }
}

export const issueInWords = ({ issues: [issue] }: z.ZodError): string =>
  `${issue?.path.length ? `field ${issue.path.join('.')}: ` : ''}${issue?.message}`

/** `what` names the format, with its article. */
export function conform<T>(schema: z.ZodType<T>, value: unknown, place: string, what: string): T {
  const version = (value as { version?: unknown } | null)?.version
  if (typeof version === 'number' && version > VERSION) {
    throw new UsageError(
      `${place} has format version ${version}, and this steerproof reads ${VERSION}. Upgrade steerproof.`,
    )
  }
  const parsed = schema.safeParse(value)
  if (parsed.success) return parsed.data
  throw new UsageError(`${place} is not ${what}: ${issueInWords(parsed.error)}. See docs/formats.md.`)
}

export async function readJson<T>(path: string, schema: z.ZodType<T>, what: string): Promise<T> {
  return conform(schema, parseJson(await readText(path, MAX_JSON_BYTES), path), path, what)
}
