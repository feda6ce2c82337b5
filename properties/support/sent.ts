import { isMessage } from '../../model/grants.ts'
import type { Input, LogRecord, Receipt } from '../../model/vocabulary.ts'
import { added, NONE } from './lists.ts'
import { advance, type Mark, type Standing } from './standing.ts'

export interface CallSeen {
  id: string
  at: number
  sent: Sent
  /** The host that had last opened a session. */
  host: number | undefined
  receipt: Receipt | undefined
  /** When it got its receipt or its error. */
  answeredAt: number | undefined
}

/** A place where an input's token reached the model. */
export interface Occurrence {
  at: number
  /** Its place among the tokens of that request. */
  position: number
}

/** One input as its sender knows it: an id with a payload. The same id with another payload is another `Sent`. */
export class Sent {
  readonly input: Input
  calls: readonly CallSeen[] = NONE
  records: readonly { at: number; record: LogRecord }[] = NONE
  readonly trail: { at: number; mark: Mark; before: Standing }[] = []
  standing: Standing = 0
  acceptedAt: number | undefined
  /** When its sender was told that the id belongs to another input. */
  conflictAt: number | undefined
  loggedAt: number | undefined
  /** When it failed or was aborted, for all to see. */
  endedAt: number | undefined
  /** When a cancel that names it was accepted. */
  cancelledAt: number | undefined
  /** When its sender was shown that it had ended, in whatever way. */
  finishedAt: number | undefined
  /** The first crash or takeover after its last call. */
  crashedAt: number | undefined
  firstSeen: Occurrence | undefined
  /** The last request or effect that held it. */
  lastSeenAt = -1
  /** The last request that held it among its messages. */
  inConversationAt = -1
  /** The first request whose messages held it more than once. */
  doubledAt: number | undefined
  /** All inputs with this token, itself included. Equal text under two ids shares a token. */
  readonly equalTexts: readonly Sent[]
  /** All inputs with this id in its session, itself included. */
  readonly variants: readonly Sent[]

  /** It joins the lists of the earlier inputs with its id and with its token. */
  constructor(input: Input, variants: readonly Sent[] = NONE, equalTexts: readonly Sent[] = NONE) {
    this.input = input
    this.variants = added(variants, this)
    this.equalTexts = added(equalTexts, this)
  }

  /** Whether it is text for the model, and can be found in a request. */
  get isTraceable(): boolean {
    return isMessage(this.input) && !this.input.operator && this.input.text !== ''
  }

  get calledAt(): number {
    return this.calls[0]?.at ?? 0
  }

  mark(mark: Mark, at: number): void {
    this.trail.push({ at, mark, before: this.standing })
    this.standing = advance(this.standing, mark)
  }
}
