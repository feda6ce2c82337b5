import type { EventOf } from '../../model/history.ts'
import { tokensIn } from '../../model/tokens.ts'
import type { Message, ModelReply, ModelRequest } from '../../model/vocabulary.ts'
import { EqualTexts } from './equal-texts.ts'
import { added } from './lists.ts'
import type { Sent } from './sent.ts'
import { has, RAN, TOLD_REJECTED } from './standing.ts'

/** An input's token in a request or an effect. With no message, it is in the system prompt, a setting or the tool's arguments. */
export interface Found {
  sent: Sent
  message: Message | undefined
  setting?: string
}

export interface Seen<E> {
  at: number
  now: number
  event: E
  found: readonly Found[]
}

/** A resolve is the result of each call that it names, so its text again is no sign of another input. */
function answeringToo({ found }: Seen<unknown>, token: string, message: Message | undefined): Sent | undefined {
  const last = found.at(-1)
  if (message?.callId === undefined || last?.sent.input.token !== token || last.message?.callId === message.callId)
    return undefined
  return last.sent.input.interrupts?.includes(message.callId) ? last.sent : undefined
}

/** Finds each input's token in what reached the model and the tools. */
export class TokenScan {
  /** By token. */
  readonly equalTexts: Map<string, readonly Sent[]> = new Map()
  /** What the model said, if it has a token in it. A runtime that keeps that has delivered nothing. */
  #quotes: Set<string> | undefined
  /** By token, for those that several inputs share. */
  #shared: Map<string, EqualTexts> | undefined

  noteReply({ text, calls }: ModelReply): void {
    this.#noteQuote(text)
    for (const { args } of calls) this.#noteQuote(args)
  }

  scan(requests: Seen<EventOf<'request'>>[], effects: Seen<EventOf<'effect'>>[]): void {
    for (const inputs of this.equalTexts.values()) {
      if (inputs.length > 1)
        this.#shared = (this.#shared ?? new Map()).set(inputs[0]?.input.token, new EqualTexts(inputs))
    }
    for (const seen of requests) {
      const { system, settings } = seen.event.request
      this.#findOutside(seen, system)
      for (const setting in settings) this.#findOutside(seen, settings[setting] as string, setting)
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

  /** A guard may show input to a model to decide on it. Once it is rejected, no request may hold it. */
  scanAside(at: number, { system, messages }: ModelRequest): void {
    for (const token of [system, ...messages.map(({ text }) => text)].flatMap(tokensIn)) {
      const sent = this.#only(token)
      if (sent && has(sent.standing, TOLD_REJECTED) && !has(sent.standing, RAN)) sent.mark('ran', at)
    }
  }

  /** When an input's text was last seen in its session, whomever it was taken for. */
  textSeenAt(sent: Sent): number {
    return (this.#shared?.get(sent.input.token)?.in(sent.input.session) ?? sent).lastSeenAt
  }

  #noteQuote(text: string): void {
    if (tokensIn(text).length > 0) this.#quotes = (this.#quotes ?? new Set()).add(text)
  }

  #findOutside(seen: Seen<{ session: string }>, text: string, setting?: string): void {
    for (const token of tokensIn(text)) {
      const sent = this.#shared?.get(token)?.ownerOutsideAt(seen.at, seen.event.session) ?? this.#only(token)
      if (sent) this.#note(seen, { sent, message: undefined, setting }, true)
    }
  }

  #find(seen: Seen<{ session: string }>, text: string, isRequest: boolean, message?: Message): void {
    const { at, event } = seen
    for (const token of tokensIn(text)) {
      const shared = this.#shared?.get(token)
      const sent = shared
        ? (answeringToo(seen, token, message) ?? shared.ownerAt(at, event.session))
        : this.#only(token)
      if (!sent) continue
      // One resolve can be the result of several calls.
      if (isRequest && sent.inConversationAt === at && message?.role !== 'tool') sent.doubledAt ??= at
      if (isRequest) sent.inConversationAt = at
      this.#note(seen, { sent, message }, isRequest)
    }
  }

  #only(token: string): Sent | undefined {
    const inputs = this.equalTexts.get(token)
    return inputs?.length === 1 ? inputs[0] : undefined
  }

  #note(seen: Seen<{ session: string }>, found: Found, isRequest: boolean): void {
    const { at, event } = seen
    const { sent } = found
    if (isRequest) sent.firstSeen ??= { at, position: seen.found.length }
    seen.found = added(seen.found, found)
    // Effects are scanned after all requests.
    sent.lastSeenAt = Math.max(sent.lastSeenAt, at)
    const here = this.#shared?.get(sent.input.token)?.in(event.session)
    if (here) here.lastSeenAt = Math.max(here.lastSeenAt, at)
    if (!has(sent.standing, RAN)) sent.mark('ran', at)
  }
}
