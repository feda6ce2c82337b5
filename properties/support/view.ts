import type { EventOf, History, HistoryEvent } from '../../model/history.ts'
import { isSameInput } from '../../model/identity.ts'
import { APPLIED, INPUT, isSameRecord, JOINED, REJECTED, SETTLED } from '../../model/records.ts'
import type { Evidence, Grant, Input, LogRecord } from '../../model/vocabulary.ts'
import type { ItemEvent } from '../../model/work-item.ts'
import { advanceItem, type ItemStanding, NEW_ITEM } from './item.ts'
import { type CallSeen, Sent } from './sent.ts'
import { Scanner, type Seen } from './sightings.ts'

export interface At<E> {
  at: number
  event: E
}

export interface AppendSeen extends At<EventOf<'append'>> {
  /** The input that each record is about, at the time of the append. */
  subjects: (Sent | undefined)[]
  committedAt: number | undefined
  failedAt: number | undefined
  /** When a newer host had opened the session, if that was before this append ended. */
  supersededAt: number | undefined
}

/** What the history holds for one session. */
export interface SessionSeen {
  opened: At<EventOf<'open'>> | undefined
  /** By id: the inputs that were sent under it. */
  ids: Map<string, Sent[]>
  /** By id: the one of them that the log is about. */
  logged: Map<string, Sent>
  /** The tool calls that the model made, each with the turn that asked, if that is known. */
  turnOfCall: Map<string, string | undefined>
  grants: At<Grant>[]
  committed: At<LogRecord>[]
  requests: Seen<EventOf<'request'>>[]
  effects: Seen<EventOf<'effect'>>[]
}

/** A history, indexed once for all rules. It knows what happened, and nothing of what should have. */
export class View {
  readonly history: History
  readonly traits: History['traits']
  readonly inputs: Sent[] = []
  readonly sessions: Map<string, SessionSeen> = new Map()
  readonly appends: AppendSeen[] = []
  readonly requests: Seen<EventOf<'request'>>[] = []
  readonly effects: Seen<EventOf<'effect'>>[] = []
  readonly reads: (At<EventOf<'read'>> & { committed: number })[] = []
  /** Where every host stopped, or a new host took over from a live one. */
  readonly crashes: number[] = []
  readonly item: (At<ItemEvent> & { before: ItemStanding })[] = []
  faults = 0
  /** When an input last killed its host. */
  poisonedAt = -1
  calmAt: number | undefined
  endAt: number | undefined
  restless: At<EventOf<'restless'>> | undefined
  readonly #showsStore: boolean
  readonly #calls = new Map<string, CallSeen>()
  readonly #appends = new Map<string, AppendSeen>()
  readonly #scanner = new Scanner()
  /** Inputs that something has happened to since the last crash. A crash is news for no other. */
  readonly #touched = new Set<Sent>()
  #item = NEW_ITEM
  #host = 0
  #now = 0

  constructor(history: History) {
    this.history = history
    this.traits = history.traits
    this.#showsStore = this.shows('store')
    const { events } = history
    for (let at = 0; at < events.length; at++) this.#take(events[at] as HistoryEvent, at)
    this.#scanner.scan(this.requests, this.effects)
    for (const seen of this.requests) this.session(seen.event.session).requests.push(seen)
    for (const seen of this.effects) this.session(seen.event.session).effects.push(seen)
  }

  shows(evidence: Evidence): boolean {
    return this.traits.shows.includes(evidence)
  }

  session(id: string): SessionSeen {
    let session = this.sessions.get(id)
    if (!session) {
      session = {
        opened: undefined,
        ids: new Map(),
        logged: new Map(),
        turnOfCall: new Map(),
        grants: [],
        committed: [],
        requests: [],
        effects: [],
      }
      this.sessions.set(id, session)
    }
    return session
  }

  #take(event: HistoryEvent, at: number): void {
    const { type } = event
    if (type === 'append') this.#started(event, at)
    else if (type === 'commit') this.#committed(this.#appends.get(event.append), at)
    else if (type === 'ack') return
    else if (type === 'reply') this.#replied(event)
    else if (type === 'fail') this.#failed(this.#appends.get(event.append), at)
    else if (type === 'call') this.#called(event, at)
    else if (type === 'receipt' || type === 'error') this.#answered(event, at)
    else if (type === 'open') this.#opened(event, at)
    else if (type === 'crash') this.#crashed(at, event.cause === 'poison')
    else if (type === 'rest') this.#rested(event, at)
    else this.#note(event, at)
  }

  #note(event: HistoryEvent, at: number): void {
    if (event.type === 'request') this.requests.push({ at, event, now: this.#now, found: [] })
    else if (event.type === 'effect') this.effects.push({ at, event, now: this.#now, found: [] })
    else if (event.type === 'read')
      this.reads.push({ at, event, committed: this.session(event.session).committed.length })
    else if (event.type === 'item') {
      this.item.push({ at, event: event.event, before: this.#item })
      this.#item = advanceItem(this.#item, event.event)
    } else if (event.type === 'clock') this.#now = event.now
    else if (event.type === 'fault') this.faults++
    else if (event.type === 'restless') this.restless ??= { at, event }
    else if (event.type === 'ended') {
      for (const sent of this.session(event.session).ids.get(event.inputId) ?? []) {
        sent.finishedAt ??= at
        if (event.outcome === 'failed' || event.outcome === 'aborted') sent.endedAt ??= at
      }
    }
  }

  #replied({ session, reply, turn }: EventOf<'reply'>): void {
    this.#scanner.noteReply(reply)
    for (const { id } of reply.calls) this.session(session).turnOfCall.set(id, turn)
  }

  #opened(event: EventOf<'open'>, at: number): void {
    if (event.host !== this.#host && this.#touched.size > 0) this.#crashed(at)
    this.#host = event.host
    const session = this.session(event.session)
    session.opened = { at, event }
    if (event.grant) session.grants.push({ at, event: event.grant })
  }

  #crashed(at: number, isPoison = false): void {
    if (isPoison) this.poisonedAt = at
    this.crashes.push(at)
    for (const sent of this.#touched) sent.mark('crashed', at)
    this.#touched.clear()
  }

  #rested({ phase }: EventOf<'rest'>, at: number): void {
    if (phase === 'calm') this.calmAt = at
    else this.endAt = at
    if (phase === 'end') for (const sent of this.#touched) sent.mark('rested', at)
  }

  #sent(input: Input): Sent {
    const { ids } = this.session(input.session)
    // To a runtime with no ids, a resend is a new input.
    const known =
      this.traits.ids === false ? undefined : ids.get(input.id)?.find((sent) => isSameInput(sent.input, input))
    if (known) return known
    const sent = new Sent(input)
    this.inputs.push(sent)
    sent.variants = ids.get(input.id) ?? []
    sent.variants.push(sent)
    ids.set(input.id, sent.variants)
    sent.namesakes = this.#scanner.namesakes.get(input.token) ?? []
    sent.namesakes.push(sent)
    this.#scanner.namesakes.set(input.token, sent.namesakes)
    return sent
  }

  #called({ call: id, input }: EventOf<'call'>, at: number): void {
    const sent = this.#sent(input)
    const call = { at, sent, host: this.#host, receipt: undefined, answeredAt: undefined }
    this.#calls.set(id, call)
    sent.calls.push(call)
    sent.mark('called', at)
    this.#touched.add(sent)
  }

  #answered(event: EventOf<'receipt' | 'error'>, at: number): void {
    const call = this.#calls.get(event.call)
    if (!call) return
    const { sent } = call
    call.answeredAt ??= at
    if (event.type === 'receipt') call.receipt ??= event.receipt
    const status = event.type === 'receipt' ? event.receipt.status : 'unknown'
    if (status === 'conflict') sent.conflictAt ??= at
    if (status === 'accepted' || status === 'queued') {
      sent.acceptedAt ??= at
      sent.mark('told-accepted', at)
    } else sent.mark(status === 'rejected' ? 'told-rejected' : 'told-error', at)
  }

  #subjectOf({ inputId, input }: LogRecord, id: string): Sent | undefined {
    if (inputId === undefined) return undefined
    const session = this.session(id)
    const variants = session.ids.get(inputId) ?? []
    // A log may store an input in another form than it was sent in. Its token and its sender stay.
    if (input)
      return (
        variants.findLast((sent) => isSameInput(sent.input, input)) ??
        variants.findLast((sent) => sent.input.token === input.token && sent.input.sender === input.sender) ??
        this.#sent(input)
      )
    const sent = session.logged.get(inputId) ?? variants[0]
    // The log may hold input whose call the history does not.
    return sent ?? this.#sent({ id: inputId, kind: 'prompt', sender: '?', session: id, text: '', token: '?' })
  }

  #supersededAt({ host, session }: EventOf<'append'>): number | undefined {
    const { opened } = this.session(session)
    return opened && opened.event.host !== host ? opened.at : undefined
  }

  #started(event: EventOf<'append'>, at: number): void {
    if (!this.#showsStore) return
    const supersededAt = this.#supersededAt(event)
    const subjects: (Sent | undefined)[] = []
    let logged: Sent | undefined
    for (const record of event.records) {
      const isAboutLogged = logged && !record.input && logged.input.id === record.inputId
      const sent = isAboutLogged ? logged : this.#subjectOf(record, event.session)
      if (record.type === INPUT) logged = sent
      subjects.push(sent)
      if (sent && record.type === REJECTED && supersededAt === undefined) {
        sent.mark('rejection-started', at)
        this.#touched.add(sent)
      }
    }
    const append = { at, event, subjects, committedAt: undefined, failedAt: undefined, supersededAt }
    this.appends.push(append)
    this.#appends.set(event.append, append)
  }

  #committed(append: AppendSeen | undefined, at: number): void {
    if (!append) return
    append.committedAt = at
    append.supersededAt = this.#supersededAt(append.event)
    const { records } = append.event
    const session = this.session(append.event.session)
    for (let index = 0; index < records.length; index++) {
      const record = records[index] as LogRecord
      const sent = append.subjects[index]
      session.committed.push({ at, event: record })
      if (!sent) continue
      sent.records.push({ at, record })
      if (record.type === INPUT) {
        sent.loggedAt ??= at
        session.logged.set(sent.input.id, sent)
        if (!records.some(({ type, inputId }) => type === REJECTED && inputId === record.inputId))
          sent.mark('logged', at)
      } else if (record.type === REJECTED) sent.mark('rejection-committed', at)
      else if (record.type === APPLIED || record.type === JOINED) sent.mark('ran', at)
      else if (record.type === SETTLED && (record.outcome === 'failed' || record.outcome === 'aborted'))
        sent.endedAt ??= at
    }
  }

  #failed(append: AppendSeen | undefined, at: number): void {
    if (!append || append.committedAt !== undefined) return
    append.failedAt = at
    append.supersededAt = this.#supersededAt(append.event)
    if (append.supersededAt !== undefined || this.#isRetried(append.event, at)) return
    const outcomes = append.subjects.filter((_, index) => {
      const type = append.event.records[index]?.type
      return type === INPUT || type === REJECTED
    })
    for (const sent of new Set(outcomes)) sent?.mark('write-failed', at)
  }

  /** A failure is for good unless the next thing that the writer does is to try the same records again. */
  #isRetried(failed: EventOf<'append'>, at: number): boolean {
    const { events } = this.history
    for (let next = at + 1; next < events.length; next++) {
      const event = events[next] as HistoryEvent
      if (event.type === 'crash') return false
      if (event.type === 'error' && this.#calls.get(event.call)?.sent.input.session === failed.session) return false
      if (event.type === 'append' && event.host === failed.host && event.session === failed.session) {
        return isSameRecord(event.records[0], failed.records[0])
      }
    }
    return false
  }
}
