import { changeInWords, faultInWords } from '../../model/fault-words.ts'
import type { EventOf, HistoryEvent } from '../../model/history.ts'
import { subjectOf } from '../../model/records.ts'
import { namesIn } from '../../model/reflection.ts'
import type { StoryLine } from '../../model/result.ts'
import { CHANGED, nameIn } from '../../model/tokens.ts'
import type { Input, LogRecord, Receipt } from '../../model/vocabulary.ts'
import { listed } from '../../model/wording.ts'
import type { View } from '../../properties/support/view.ts'
import { detailsOf } from './details.ts'
import { itemInWords } from './item-story.ts'
import type { Breaks } from './stats.ts'

/** Of a longer history, only the events around those that a rule cites are told. */
const MAX_TOLD = 2000
const CONTEXT = 6
const LAST_WRITES = 3

function recordsInWords(records: readonly LogRecord[]): string {
  const groups: { subject: string | undefined; types: string[] }[] = []
  for (const record of records) {
    const subject = subjectOf(record)
    const type = record.outcome ? `${record.type}(${record.outcome})` : record.type
    const last = groups.at(-1)
    if (last && last.subject === subject) last.types.push(type)
    else groups.push({ subject, types: [type] })
  }
  const words = groups.map(({ subject, types }) => `${subject ? `${subject}: ` : ''}${listed(types)}`)
  return listed(words, '; ') || 'nothing'
}

const receiptInWords = ({ status, reason, duplicate }: Receipt): string =>
  `${status}${reason ? ` (${reason})` : ''}${duplicate ? ', as a duplicate' : ''}`

function callInWords({ input, via }: EventOf<'call'>, isRepeat: boolean): string {
  const { sender, kind, id, session, fields, target, turn, token, decision, interrupts } = input
  return [
    `${sender} sends ${kind === 'followUp' ? 'follow-up' : kind} ${id}`,
    isRepeat && (nameIn(token).endsWith(CHANGED) ? ' again, with another payload' : ' again'),
    target && ` of ${target}`,
    decision && `, to ${decision} ${interrupts?.join(', ')}`,
    !token.startsWith(`[[${id}`) && token.startsWith('[[') && `, with the same text as ${nameIn(token)}`,
    turn && ` for the turn of ${turn}`,
    session !== 'main' && ` to session ${session}`,
    via && ' as an offer',
    fields && `, asking for other ${Object.keys(fields).join(', ')}`,
  ]
    .filter(Boolean)
    .join('')
}

const CAUSES = {
  poison: 'the input kills its host',
  restart: 'RESTART',
  error: 'the host stops after the failed write',
}

type Line = [StoryLine['lane'], string] | undefined

class Narrator {
  readonly #inputs = new Map<string, Input>()
  readonly #sent = new Set<string>()
  readonly #appends = new Map<string, readonly LogRecord[]>()

  /** Keeps what later lines refer to. Each event is noted after its own line. */
  note(event: HistoryEvent): void {
    if (event.type === 'append') this.#appends.set(event.append, event.records)
    if (event.type !== 'call') return
    this.#inputs.set(event.call, event.input)
    this.#sent.add(event.input.id)
  }

  /** `next` is the event after this one. */
  line(event: HistoryEvent, next: HistoryEvent | undefined, isCited: boolean): Line {
    switch (event.type) {
      case 'open':
        return event.host > 1 && !event.session.startsWith('run-')
          ? ['host', `host ${event.host} opens session ${event.session} and recovers it`]
          : undefined
      case 'call':
        return ['sender', callInWords(event, this.#sent.has(event.input.id))]
      case 'receipt':
        return ['sender', `receipt for ${this.#inputs.get(event.call)?.id}: ${receiptInWords(event.receipt)}`]
      case 'error':
        return ['sender', `error for ${this.#inputs.get(event.call)?.id}: ${event.message}`]
      case 'ended':
        return this.#appends.size > 0 && !isCited ? undefined : ['sender', `${event.inputId} ends: ${event.outcome}`]
      case 'append': {
        const landsAtOnce = next?.type === 'commit' && next.append === event.append
        return landsAtOnce && !isCited ? undefined : ['store', `append started: ${recordsInWords(event.records)}`]
      }
      case 'commit':
        return ['store', `committed: ${recordsInWords(this.#appends.get(event.append) ?? [])}`]
      case 'fail':
        return ['store', `append failed (${event.cause}): ${recordsInWords(this.#appends.get(event.append) ?? [])}`]
      case 'write':
        return ['store', `${event.failed ? 'failed ' : event.unanswered ? 'unanswered ' : ''}${changeInWords(event)}`]
      case 'read': {
        const isReader = event.by === 'reader'
        const shown = isReader ? event.records.filter(({ inputId }) => inputId) : event.records
        return isReader || isCited
          ? [isReader ? 'sender' : 'host', `reads the log: ${recordsInWords(shown)}`]
          : undefined
      }
      case 'request': {
        const { model, system, messages } = event.request
        const names = [system, ...messages.map(({ text }) => text)].flatMap(namesIn)
        return [
          'model',
          event.agent ? `${model} is sent the task of a sub-agent` : `${model} is sent: ${listed(names) || 'no input'}`,
        ]
      }
      case 'side-request':
        return isCited ? ['model', `${event.request.model} is sent a side request`] : undefined
      case 'reply':
        if (isCited && event.reply.calls.length === 0)
          return ['model', event.reply.error ? `fails: ${event.reply.error}` : 'replies']
        return event.reply.calls.length > 0
          ? ['model', `calls ${listed(event.reply.calls.map(({ name }) => name))}`]
          : undefined
      case 'effect':
        return ['tool', `${event.effect.call.name} runs (${event.effect.call.id})`]
      case 'result':
        return isCited ? ['tool', `the result of ${event.callId} goes to the runtime`] : undefined
      case 'still':
        return ['host', 'stands still, while a tool stalls']
      case 'approval':
        return ['sender', `is asked to approve ${event.shown.name} (${event.id})`]
      case 'second-host':
        return ['fault', 'A SECOND PROCESS starts on the same data']
      case 'refusal':
        return ['host', `host ${event.host} gives up: it ${event.why}`]
      case 'item': {
        const text = itemInWords(event.event, isCited)
        return text ? ['platform', text] : undefined
      }
      case 'fault':
        return ['fault', faultInWords(event.fault, event.write)]
      case 'crash':
        return event.cause === 'fault' ? undefined : ['fault', CAUSES[event.cause]]
      case 'clock':
        return next?.type === 'open' ? undefined : ['host', `the clock moves to ${event.now / 1000} s`]
      case 'rest':
        return isCited ? ['host', 'faults have stopped, and all is at rest'] : undefined
      case 'restless':
        return ['host', event.why]
      default:
        return undefined
    }
  }
}

/** A runtime can write hundreds of times. These are told: the first to hold each input, and the last few before a crash. */
function tellingWrites(events: readonly HistoryEvent[]): Set<number> {
  const told = new Set<number>()
  const stored = new Set<string>()
  const writes: number[] = []
  for (const [at, event] of events.entries()) {
    if (event.type === 'fault' || event.type === 'crash')
      for (const last of writes.splice(0).slice(-LAST_WRITES)) told.add(last)
    if (event.type !== 'write') continue
    writes.push(at)
    const news = (event.inputs ?? []).map((input) => `${input} ${event.file}`).filter((key) => !stored.has(key))
    for (const key of news) stored.add(key)
    if (news.length > 0 || event.failed || event.unanswered) told.add(at)
  }
  return told
}

/** By the position of an event: the rules whose break it shows, and the lines that go under it. */
function marksOf(view: View, breaks: Breaks): Record<'cited' | 'details', Map<number, string[]>> {
  const [cited, details] = [new Map<number, string[]>(), new Map<number, string[]>()]
  for (const [rule, found] of breaks) {
    for (const at of new Set(found.events)) cited.set(at, [...(cited.get(at) ?? []), rule.id])
    for (const [at, lines] of detailsOf(view, rule, found)) {
      const known = details.get(at) ?? []
      if (lines.some((line) => !known.includes(line))) details.set(at, [...known, ...lines])
    }
  }
  return { cited, details }
}

const tracebackOf = (event: HistoryEvent): string[] | undefined =>
  (event.type === 'error' || event.type === 'restless') && event.stack?.includes('\n')
    ? event.stack.split('\n')
    : undefined

/** A history in words, up to the event at `last`. */
export function storyOf(view: View, breaks: Breaks, last: number = view.events.length): StoryLine[] {
  const events = view.events.slice(0, last + 1)
  const { cited, details } = marksOf(view, breaks)
  const narrator = new Narrator()
  const writes = tellingWrites(events)
  const isItem = events.some(({ type }) => type === 'item')
  const near = new Set(
    [...cited.keys()].flatMap((at) => Array.from({ length: 2 * CONTEXT + 1 }, (_, step) => at - CONTEXT + step)),
  )
  const isLong = events.reduce((sum, { type }) => sum + Number(type !== 'write'), 0) > MAX_TOLD
  function linesFor(event: HistoryEvent, at: number): StoryLine[] {
    // On a work item the agent's own appends are beside the point, unless a rule cites them.
    if (isItem && event.type === 'commit' && !cited.has(at)) return []
    if (event.type === 'write' && !writes.has(at)) return []
    if (isLong && !near.has(at))
      return near.has(at - 1) || at === 0 ? [{ lane: 'host', text: 'events are left out here' }] : []
    const shows = cited.get(at)
    let next = at + 1
    while (event.type === 'append' && events[next]?.type === 'write') next++
    const line = narrator.line(event, events[next], shows !== undefined)
    const below = details.get(at) ?? tracebackOf(event)
    if (line) return [{ lane: line[0], text: line[1], ...(shows && { shows }), ...(below && { details: below }) }]
    return shows && event.type === 'crash' ? [{ lane: 'host', text: 'the host is gone', shows }] : []
  }
  const lines = events.slice(0, isLong ? Math.max(0, ...near) + 2 : undefined).flatMap((event, at) => {
    const told = linesFor(event, at)
    narrator.note(event)
    return told
  })
  const story: StoryLine[] = []
  let times = 1
  for (const [at, line] of lines.entries()) {
    const next = lines[at + 1]
    if (next?.text === line.text && !next.shows && !line.shows && !line.details) times++
    else {
      story.push(times > 1 ? { ...line, text: `${line.text} (${times} times)` } : line)
      times = 1
    }
  }
  return story
}
