import * as z from 'zod'
import { UsageError } from '../../model/errors.ts'
import { type History, HistoryEvent, HistoryHeader } from '../../model/history.ts'
import { tokensIn } from '../../model/tokens.ts'
import { conform } from './files.ts'
import { type LogLine, readLog } from './log-lines.ts'
import { writeText } from './output-files.ts'
import { PlainLog } from './plain-log.ts'

export interface Recorded {
  history: History
  /** A plain log has no times and no bounds of appends, so it can show less than a history. */
  isPlainLog: boolean
  /** The lines that may matter and could not be used. With any, the verdict is no pass. */
  doubts?: string[]
}

/** An event that names a call or an append which never began would be passed over, and a break with it. */
class References {
  readonly #calls = new Set<string>()
  readonly #appends = new Set<string>()

  faultIn(event: HistoryEvent): string | undefined {
    if (event.type === 'call' && event.input.text !== '' && !tokensIn(event.input.text).includes(event.input.token)) {
      return 'the token must look like [[name]], and be part of the text'
    }
    const [ids, id, opener] =
      'call' in event
        ? [this.#calls, event.call, 'call']
        : 'append' in event
          ? [this.#appends, event.append, 'append']
          : []
    if (!ids || id === undefined) return undefined
    if (event.type !== opener) return ids.has(id) ? undefined : `no earlier line starts the ${opener} "${id}"`
    return ids.size === ids.add(id).size ? `an earlier line has the ${opener} "${id}" too` : undefined
  }
}

const IsHeader = z.object({ version: z.number(), traits: z.looseObject({}) })
/** Any other line is a logger's. */
const LOOKS_LIKE_EVENT = /"(type|call|append|session|host)"/
const IsEvent = z.union(['type', 'call', 'append'].map((key) => z.object({ [key]: z.string() })))

async function historyAfter(first: LogLine, lines: AsyncIterable<LogLine>, path: string): Promise<Recorded> {
  const header = conform(HistoryHeader, first.value, first.place, "a history's header")
  const references = new References()
  const events: HistoryEvent[] = []
  const doubts: string[] = []
  for await (const { value, text, place } of lines) {
    if (value === undefined && LOOKS_LIKE_EVENT.test(text)) doubts.push(`${place} cannot be read: it is not JSON.`)
    if (!IsEvent.safeParse(value).success) continue
    const event = conform(HistoryEvent, value, place, 'an event')
    const fault = references.faultIn(event)
    if (fault) throw new UsageError(`${place}: ${fault}. See docs/formats.md.`)
    events.push(event)
  }
  if (events.length === 0) throw new UsageError(`${path} has a header and no events. Record them after it, one a line.`)
  return { history: { ...header, events }, isPlainLog: false, doubts }
}

export async function loadHistory(path: string, receiptsPath?: string): Promise<Recorded> {
  const log = new PlainLog()
  const lines = readLog(path)
  for await (const line of lines) {
    if (!log.isEmpty || !IsHeader.safeParse(line.value).success) log.add(line)
    else if (receiptsPath) throw new UsageError(`${path} is a history, which holds its receipts. Leave out --receipts.`)
    else return await historyAfter(line, lines, path)
  }
  const known = log.receipts.length
  for await (const line of receiptsPath ? readLog(receiptsPath) : []) log.add(line)
  if (receiptsPath && log.receipts.length === known)
    throw new UsageError(
      `${receiptsPath} holds no receipt. Each needs an "inputId" and a "status"; see docs/formats.md.`,
    )
  return { history: log.toHistory(path), isPlainLog: true, doubts: log.doubts }
}

export function saveHistory(
  path: string,
  { events, traits: { shows, resumes, ids, compacts }, ...header }: History,
): Promise<void> {
  return writeText(
    path,
    [{ ...header, traits: { shows, resumes, ids, compacts } }, ...events]
      .map((line) => `${JSON.stringify(line)}\n`)
      .join(''),
  )
}
