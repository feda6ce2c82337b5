import type { EventOf } from '../../model/history.ts'
import { tokensIn } from '../../model/tokens.ts'
import type { Message, ModelReply } from '../../model/vocabulary.ts'
import type { Sent } from './sent.ts'
import { has, RAN, REJECTION_COMMITTED, TOLD_REJECTED } from './standing.ts'

/** An input's token in a request or an effect. With no message, it is in the system prompt or the tool's arguments. */
export interface Found {
  sent: Sent
  message: Message | undefined
}

export interface Seen<E> {
  at: number
  now: number
  event: E
  found: Found[]
}

/** Among inputs with equal text, the text is taken for the one with the best right to run. */
function rank(sent: Sent): number {
  if (sent.conflictAt !== undefined || has(sent.standing, TOLD_REJECTED | REJECTION_COMMITTED)) return 3
  if (has(sent.standing, RAN)) return 0
  return sent.acceptedAt === undefined ? 2 : 1
}

function ownerOf(namesakes: Sent[], { at, event }: Seen<{ session: string }>): Sent | undefined {
  if (namesakes.length === 1) return namesakes[0]
  const candidates = namesakes.filter((sent) => sent.calledAt < at)
  const here = candidates.filter(({ input }) => input.session === event.session)
  return here.find((sent) => sent.lastSeenAt !== at) ?? here[0] ?? candidates[0]
}

/** Finds each input's token in what reached the model and the tools. */
export class Scanner {
  /** By token. */
  readonly namesakes: Map<string, Sent[]> = new Map()
  /** What the model said, if it has a token in it. A runtime that keeps that has delivered nothing. */
  #quotes: Set<string> | undefined

  noteReply({ text, calls }: ModelReply): void {
    this.#noteQuote(text)
    for (const { args } of calls) this.#noteQuote(args)
  }

  scan(requests: Seen<EventOf<'request'>>[], effects: Seen<EventOf<'effect'>>[]): void {
    for (const namesakes of this.namesakes.values())
      if (namesakes.length > 1) namesakes.sort((a, b) => rank(a) - rank(b))
    for (const seen of requests) {
      this.#find(seen, seen.event.request.system, true)
      for (const message of seen.event.request.messages) {
        if (message.role !== 'assistant' || !this.#quotes?.has(message.text))
          this.#find(seen, message.text, true, message)
        for (const { args } of message.calls ?? []) if (!this.#quotes?.has(args)) this.#find(seen, args, true, message)
      }
    }
    for (const seen of effects) {
      const { args } = seen.event.effect.call
      if (!this.#quotes?.has(args)) this.#find(seen, args, false)
    }
  }

  #noteQuote(text: string): void {
    if (tokensIn(text).length > 0) this.#quotes = (this.#quotes ?? new Set()).add(text)
  }

  #find(seen: Seen<{ session: string }>, text: string, isRequest: boolean, message?: Message): void {
    const { at, found } = seen
    for (const token of tokensIn(text)) {
      const namesakes = this.namesakes.get(token)
      const sent = namesakes && ownerOf(namesakes, seen)
      if (!sent) continue
      if (isRequest) sent.firstSeen ??= { at, position: found.length }
      found.push({ sent, message })
      // One resolve can be the result of several calls.
      if (sent.lastSeenAt === at && message?.role !== 'tool') sent.doubledAt ??= at
      sent.lastSeenAt = at
      if (!has(sent.standing, RAN)) sent.mark('ran', at)
    }
  }
}
