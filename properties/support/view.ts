import { isPowerLoss } from '../../model/faults.ts'
import type { EventOf, History, HistoryEvent } from '../../model/history.ts'
import { isSameInput } from '../../model/identity.ts'
import { APPLIED, INPUT, JOINED, REJECTED, SETTLED } from '../../model/records.ts'
import type { Evidence, Grant, Input, LogRecord } from '../../model/vocabulary.ts'
import type { ItemEvent } from '../../model/work-item.ts'
import { advanceItem, type ItemStanding, NEW_ITEM } from './item.ts'
import { added, NONE } from './lists.ts'
import { retriedFailures } from './retries.ts'
import { type CallSeen, Sent } from './sent.ts'
import { has, OWED } from './standing.ts'
import { type Seen, TokenScan } from './token-scan.ts'

export interface At<E> {
  at: number
  event: E
}

export interface AppendSeen extends At<EventOf<'append'>> {
  /** The input that each record is about, at the time of the append. */
  subjects: readonly (Sent | undefined)[]
  committedAt: number | undefined
  failedAt: number | undefined
  /** When a newer host had opened the session, if that was before this append ended. */
  supersededAt: number | undefined
}

/** What the history holds for one session. */
export interface SessionSeen {
  id: string
  opened: At<EventOf<'open'>> | undefined
  /** By id: the inputs that were sent under it. */
  ids: Map<string, readonly Sent[]>
  /** By id: the one of them that the log is about. */
  logged: Map<string, Sent>
  /** The tool calls that the model made, each with the turn that asked, if that is known. */
  turnOfCall: Map<string, string | undefined>
  grants: readonly At<Grant>[]
  committed: readonly At<LogRecord>[]
  requests: readonly Seen<EventOf<'request'>>[]
  effects: readonly Seen<EventOf<'effect'>>[]
  /** To its own requests and to those of its sub-agents. */
  replies: readonly At<EventOf<'reply'>>[]
  results: readonly At<EventOf<'result'>>[]
  approvals: readonly At<EventOf<'approval'>>[]
}

/** A history, indexed once for all rules. It knows what happened, and nothing of what should have. */
export class View {
  readonly history: History
  readonly traits: History['traits']
  readonly inputs: Sent[] = []
  readonly sessions: Map<string, SessionSeen> = new Map()
  /** The same, as a list. */
  readonly allSessions: SessionSeen[] = []
  readonly appends: AppendSeen[] = []
  readonly requests: Seen<EventOf<'request'>>[] = []
  readonly subAgentRequests: At<EventOf<'request'>>[] = []
  readonly sideRequests: At<EventOf<'side-request'>>[] = []
  readonly effects: Seen<EventOf<'effect'>>[] = []
  readonly reads: (At<EventOf<'read'>> & { committed: number })[] = []
  /** Where every host stopped, or a new host took over from a live one. */
  readonly crashes: number[] = []
  readonly item: (At<ItemEvent> & { before: ItemStanding })[] = []
  /** Where one was injected. */
  readonly faults: number[] = []
  /** Where a write failed, shown or traced. */
  readonly failedWrites: number[] = []
  /** Where the runtime stood still while a tool stalled. */
  readonly stills: number[] = []
  /** When a second process started beside a live one. */
  secondHostAt: number | undefined
  powerLoss: At<EventOf<'fault'>> | undefined
  /** When an input last killed its host. */
  poisonedAt = -1
  calmAt: number | undefined
  endAt: number | undefined
  restless: At<EventOf<'restless'>> | undefined
  readonly #showsStore: boolean
  readonly #calls = new Map<string, CallSeen>()
  readonly #appends = new Map<string, AppendSeen>()
  readonly #scanner = new TokenScan()
  /** Inputs that something has happened to since the last crash. A crash is news for no other. */
  readonly #touched = new Set<Sent>()
  /** Inputs that were called, or whose write failed, since the last rest. Rest is news for no other. */
  readonly #waiting: Sent[] = []
  #retried: Set<number> | undefined
  #item = NEW_ITEM
  #host: number | undefined
  #now = 0

  constructor(history: History) {
    this.history = history
    this.traits = history.traits
    this.#showsStore = this.shows('store')
    const { events } = history
    for (let at = 0; at < events.length; at++) this.#take(events[at] as HistoryEvent, at)
    this.#scanner.scan(this.requests, this.effects)
  }

  get events(): History['events'] {
    return this.history.events
  }

  shows(evidence: Evidence): boolean {
    return this.traits.shows.includes(evidence)
  }

  textSeenAt(sent: Sent): number {
    return this.#scanner.textSeenAt(sent)
  }

  session(id: string): SessionSeen {
    let session = this.sessions.get(id)
    if (!session) {
      session = {
        id,
        opened: undefined,
        ids: new Map(),
        logged: new Map(),
        turnOfCall: new Map(),
        grants: NONE,
        committed: NONE,
        requests: NONE,
        effects: NONE,
        replies: NONE,
        results: NONE,
        approvals: NONE,
      }
      this.sessions.set(id, session)
      this.allSessions.push(session)
    }
    return session
  }

  #take(event: HistoryEvent, at: number): void {
    const { type } = event
    if (type === 'append') this.#started(event, at)
    else if (type === 'commit') this.#committed(this.#appends.get(event.append), at)
    else if (type === 'ack') return
    else if (type === 'reply') this.#replied(event, at)
    else if (type === 'fail') this.#failed(this.#appends.get(event.append), at)
    else if (type === 'call') this.#called(event, at)
    else if (type === 'receipt' || type === 'error') this.#answered(event, at)
    else if (type === 'open') this.#opened(event, at)
    else if (type === 'crash') this.#crashed(at, event.cause === 'poison')
    else if (type === 'rest') this.#rested(event, at)
    else this.#note(event, at)
  }

  #note(event: HistoryEvent, at: number): void {
    if (event.type === 'request' && event.agent !== undefined) this.subAgentRequests.push({ at, event })
    else if (event.type === 'request') this.#requested({ at, event, now: this.#now, found: NONE })
    else if (event.type === 'effect') this.#effected({ at, event, now: this.#now, found: NONE })
    else if (event.type === 'read')
      this.reads.push({ at, event, committed: this.session(event.session).committed.length })
    else if (event.type === 'item') {
      this.item.push({ at, event: event.event, before: this.#item })
      this.#item = advanceItem(this.#item, event.event)
    } else if (event.type === 'clock') this.#now = event.now
    else if (event.type === 'fault') this.#injected(event, at)
    else if (event.type === 'restless') this.restless ??= { at, event }
    else if (event.type === 'result')
      this.session(event.session).results = added(this.session(event.session).results, { at, event })
    else if (event.type === 'approval')
      this.session(event.session).approvals = added(this.session(event.session).approvals, { at, event })
    else if (event.type === 'write' && (event.failed || event.unanswered)) this.failedWrites.push(at)
    else if (event.type === 'still') this.stills.push(at)
    else if (event.type === 'second-host') this.secondHostAt ??= at
    else if (event.type === 'side-request') this.#askedAside(event, at)
    else if (event.type === 'ended') this.#ended(event, at)
  }

  #injected(event: EventOf<'fault'>, at: number): void {
    this.faults.push(at)
    if (isPowerLoss(event.fault.fault)) this.powerLoss ??= { at, event }
  }

  #requested(seen: Seen<EventOf<'request'>>): void {
    const session = this.session(seen.event.session)
    session.requests = added(session.requests, seen)
    this.requests.push(seen)
  }

  #askedAside(event: EventOf<'side-request'>, at: number): void {
    this.sideRequests.push({ at, event })
    this.#scanner.scanAside(at, event.request)
  }

  #effected(seen: Seen<EventOf<'effect'>>): void {
    const session = this.session(seen.event.session)
    session.effects = added(session.effects, seen)
    this.effects.push(seen)
  }

  #ended({ session, inputId, outcome }: EventOf<'ended'>, at: number): void {
    const variants = this.session(session).ids.get(inputId) ?? []
    const hasFailed = outcome === 'failed' || outcome === 'aborted'
    // Those that have finished already come first.
    for (let index = variants.length - 1; index >= 0; index--) {
      const sent = variants[index] as Sent
      if (hasFailed) sent.endedAt ??= at
      else if (sent.finishedAt !== undefined) return
      sent.finishedAt ??= at
    }
  }

  #replied(event: EventOf<'reply'>, at: number): void {
    const session = this.session(event.session)
    session.replies = added(session.replies, { at, event })
    this.#scanner.noteReply(event.reply)
    const turn = event.agent === undefined ? event.turn : session.turnOfCall.get(event.agent)
    for (const { id } of event.reply.calls) session.turnOfCall.set(id, turn)
  }

  #opened(event: EventOf<'open'>, at: number): void {
    if (event.host !== (this.#host ?? event.host) && this.#touched.size > 0) this.#crashed(at)
    this.#host = event.host
    const session = this.session(event.session)
    session.opened = { at, event }
    if (event.grant) session.grants = added(session.grants, { at, event: event.grant })
  }

  #crashed(at: number, isPoison = false): void {
    if (isPoison) this.poisonedAt = at
    this.crashes.push(at)
    for (const sent of this.#touched) {
      sent.crashedAt ??= at
      sent.mark('crashed', at)
    }
    this.#touched.clear()
  }

  #rested({ phase }: EventOf<'rest'>, at: number): void {
    if (phase === 'calm') this.calmAt = at
    else {
      this.endAt = at
      for (const sent of this.#waiting.splice(0)) if (has(sent.standing, OWED)) sent.mark('rested', at)
    }
  }

  #sent(input: Input): Sent {
    const { ids } = this.session(input.session)
    const variants = ids.get(input.id)
    const equalTexts = this.#scanner.equalTexts.get(input.token)
    // To a runtime with no ids, a resend is a new input. Equal inputs share both id and token, so either list will do.
    if (variants && equalTexts && this.traits.ids !== false) {
      const known = (variants.length < equalTexts.length ? variants : equalTexts).find((sent) =>
        isSameInput(sent.input, input),
      )
      if (known) return known
    }
    const sent = new Sent(input, variants, equalTexts)
    this.inputs.push(sent)
    if (!variants) ids.set(input.id, sent.variants)
    if (!equalTexts) this.#scanner.equalTexts.set(input.token, sent.equalTexts)
    return sent
  }

  #called({ call: id, input }: EventOf<'call'>, at: number): void {
    const sent = this.#sent(input)
    const call = { id, at, sent, host: this.#host, receipt: undefined, answeredAt: undefined }
    this.#calls.set(id, call)
    sent.calls = added(sent.calls, call)
    this.#waiting.push(sent)
    sent.crashedAt = undefined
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
    // A duplicate's receipt is for the payload that had the id first. `resend-is-duplicate` judges that.
    const isForOther = call.receipt?.duplicate && sent.calls.length === 1 && sent.variants[0] !== sent
    if (isForOther && !this.#showsStore) sent.mark('told-error', at)
    else if (status === 'accepted' || status === 'queued') {
      sent.acceptedAt ??= at
      sent.mark('told-accepted', at)
      const { session, target } = sent.input
      if (target !== undefined)
        for (const named of this.session(session).ids.get(target) ?? []) named.cancelledAt ??= at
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
    let subjects: AppendSeen['subjects'] = NONE
    let logged: Sent | undefined
    for (const record of event.records) {
      const isAboutLogged = logged && !record.input && logged.input.id === record.inputId
      const sent = isAboutLogged ? logged : this.#subjectOf(record, event.session)
      if (record.type === INPUT) logged = sent
      subjects = added(subjects, sent)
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
    let rejected: Set<string | undefined> | undefined
    for (const { type, inputId } of records) if (type === REJECTED) rejected = (rejected ?? new Set()).add(inputId)
    for (let index = 0; index < records.length; index++) {
      const record = records[index] as LogRecord
      const sent = append.subjects[index]
      session.committed = added(session.committed, { at, event: record })
      if (!sent) continue
      sent.records = added(sent.records, { at, record })
      if (record.type === INPUT) {
        sent.loggedAt ??= at
        session.logged.set(sent.input.id, sent)
        if (!rejected?.has(record.inputId)) sent.mark('logged', at)
      } else if (record.type === REJECTED) sent.mark('rejection-committed', at)
      else if (record.type === APPLIED || record.type === JOINED) sent.mark('ran', at)
      else if (record.type === SETTLED && (record.outcome === 'failed' || record.outcome === 'aborted'))
        sent.endedAt ??= at
    }
  }

  #failed(append: AppendSeen | undefined, at: number): void {
    this.failedWrites.push(at)
    if (!append || append.committedAt !== undefined) return
    append.failedAt = at
    append.supersededAt = this.#supersededAt(append.event)
    if (append.supersededAt !== undefined) return
    const outcomes = append.subjects.filter((_, index) => {
      const type = append.event.records[index]?.type
      return type === INPUT || type === REJECTED
    })
    if (outcomes.length === 0) return
    this.#retried ??= retriedFailures(this.history.events)
    if (this.#retried.has(at)) return
    for (const sent of new Set(outcomes)) {
      sent?.mark('write-failed', at)
      if (sent) this.#waiting.push(sent)
    }
  }
}
