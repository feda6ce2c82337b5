import * as z from 'zod'
import { UsageError } from '../../model/errors.ts'
import { type History, HistoryEvent, HistoryHeader } from '../../model/history.ts'
import { tokensIn } from '../../model/tokens.ts'
import { conform, type JsonLine, readJsonLines, writeText } from './files.ts'
import { historyOfLog } from './plain-log.ts'

export interface Recorded {
  history: History
  /** A plain log has no times and no bounds of appends, so it can show less than a history. */
  isPlainLog: boolean
}

/** An event that names a call or an append which never began would be passed over, and a break with it. */
class References {
  readonly #calls = new Set<string>()
  readonly #appends = new Set<string>()

  faultIn(event: HistoryEvent): string | undefined {
    if (event.type === 'call' && !tokensIn(event.input.text).includes(event.input.token)) {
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

const IsHeader = z
  .object({
    version: z.unknown(),
    record: z.undefined().optional(),
    type: z.undefined().optional(),
    inputId: z.undefined().optional(),
  })
  .refine(({ version }) => version !== undefined)

export async function loadHistory(path: string, receiptsPath?: string): Promise<Recorded> {
  const lines = readJsonLines(path)
  const { value: first } = await lines.next()
  if (!first) throw new UsageError(`${path} is empty. Give a history or a log; see docs/formats.md.`)
  if (!IsHeader.safeParse(first.value).success) {
    async function* all(): AsyncGenerator<JsonLine> {
      yield first as JsonLine
      yield* lines
      if (receiptsPath) yield* readJsonLines(receiptsPath)
    }
    const history = await historyOfLog(all(), path)
    if (receiptsPath && !history.events.some(({ type }) => type === 'receipt')) {
      throw new UsageError(
        `${receiptsPath} holds no receipt. Each needs an "inputId" and a "status"; see docs/formats.md.`,
      )
    }
    return { history, isPlainLog: true }
  }
  if (receiptsPath) throw new UsageError(`${path} is a history, which holds its receipts. Leave out --receipts.`)
  const header = conform(HistoryHeader, first.value, first.place, "a history's header")
  const references = new References()
  const events: HistoryEvent[] = []
  for await (const { value, place } of lines) {
    const event = conform(HistoryEvent, value, place, 'an event')
    const fault = references.faultIn(event)
    if (fault) throw new UsageError(`${place}: ${fault}. See docs/formats.md.`)
    events.push(event)
  }
  if (events.length === 0) throw new UsageError(`${path} has a header and no events. Record them after it, one a line.`)
  return { history: { ...header, events }, isPlainLog: false }
}

export function saveHistory(
  path: string,
  { events, traits: { shows, resumes, ids }, ...header }: History,
): Promise<void> {
  return writeText(
    path,
    [{ ...header, traits: { shows, resumes, ids } }, ...events].map((line) => `${JSON.stringify(line)}\n`).join(''),
  )
}
