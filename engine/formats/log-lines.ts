import { UsageError } from '../../model/errors.ts'
import { MAX_JSON_BYTES, parseJson, readLines } from './files.ts'

export interface LogLine {
  /** Unset if the line holds no JSON. */
  value: unknown
  text: string
  /** The file and the line, for messages. */
  place: string
  isLast: boolean
}

/** The JSON in a line, which may follow a logger's prefix. */
export function jsonIn(text: string): unknown {
  for (const start of new Set([0, text.indexOf('{')])) {
    try {
      if (text[start] === '{' || text[start] === '[') return JSON.parse(text.slice(start))
    } catch {
      // Its reader decides whether such a line matters.
    }
  }
  return undefined
}

/** The start of an array that goes on in the next line, and not a prefix such as `[12:00]`. */
const opensArray = (text: string): boolean => /^\[\s*(\{|$)/.test(text) && !Array.isArray(jsonIn(text))

async function* itemsOfArray(first: string, rest: AsyncIterable<string>, path: string): AsyncGenerator<LogLine> {
  let text = first
  for await (const line of rest) {
    text += `\n${line}`
    if (text.length > MAX_JSON_BYTES)
      throw new UsageError(
        `${path} is an array past the limit of ${MAX_JSON_BYTES / 2 ** 20} MiB. Save it as JSON lines.`,
      )
  }
  yield* itemsOf({ value: parseJson(text, path), text: '', place: path, isLast: false })
}

function* itemsOf(line: LogLine): Generator<LogLine> {
  if (!Array.isArray(line.value)) yield line
  else for (const [at, value] of line.value.entries()) yield { ...line, value, place: `${line.place}, item ${at + 1}` }
}

/** The lines of a log that are not blank, or the items of a JSON array. */
export async function* readLog(path: string): AsyncGenerator<LogLine, undefined> {
  const lines = readLines(path)
  let number = 0
  let last: LogLine | undefined
  for await (const line of lines) {
    const text = line.trim()
    number++
    if (!text) continue
    if (last) yield* itemsOf(last)
    else if (opensArray(text)) return void (yield* itemsOfArray('\n'.repeat(number - 1) + text, lines, path))
    last = { value: jsonIn(text), text, place: `${path}, line ${number}`, isLast: false }
  }
  if (last) yield* itemsOf({ ...last, isLast: true })
}
