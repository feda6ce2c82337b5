import type { EventOf } from '../../model/history.ts'
import { tokensIn } from '../../model/tokens.ts'
import type { Message } from '../../model/vocabulary.ts'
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

function scan(
  seen: Seen<{ session: string }>,
  tokens: ReadonlyMap<string, Sent[]>,
  text: string,
  position: number,
  message?: Message,
): void {
  const { at } = seen
  for (const token of tokensIn(text)) {
    const namesakes = tokens.get(token)
    const sent = namesakes && ownerOf(namesakes, seen)
    if (!sent) continue
    seen.found.push({ sent, message })
    // One resolve can be the result of several calls.
    if (sent.lastSeenAt === at && message?.role !== 'tool') sent.doubledAt ??= at
    sent.lastSeenAt = at
    if (!has(sent.standing, RAN)) sent.mark('ran', at)
    if (position > -2) sent.firstSeen ??= { at, position }
  }
}

/** Finds each input's token in what reached the model and the tools. */
export function sight(
  requests: Seen<EventOf<'request'>>[],
  effects: Seen<EventOf<'effect'>>[],
  tokens: ReadonlyMap<string, Sent[]>,
): void {
  for (const namesakes of tokens.values()) if (namesakes.length > 1) namesakes.sort((a, b) => rank(a) - rank(b))
  for (const seen of requests) {
    const { system, messages } = seen.event.request
    scan(seen, tokens, system, -1)
    for (let position = 0; position < messages.length; position++) {
      const message = messages[position] as Message
      scan(seen, tokens, message.text, position, message)
    }
  }
  for (const seen of effects) scan(seen, tokens, seen.event.effect.call.args, -2)
}
