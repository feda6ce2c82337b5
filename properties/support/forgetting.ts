import { tokensIn } from '../../model/tokens.ts'
import type { Message } from '../../model/vocabulary.ts'
import type { Sent } from './sent.ts'
import type { SessionSeen, View } from './view.ts'

const NEVER = Number.POSITIVE_INFINITY

const isSummary = ({ role, text }: Message): boolean =>
  role !== 'assistant' && role !== 'tool' && tokensIn(text).length === 0

/** The first request with a summary in it, on a runtime that compacts. */
export const compactedAt = ({ traits }: View, { requests }: SessionSeen): number =>
  (traits.compacts ? requests.find(({ event }) => event.request.messages.some(isSummary))?.at : undefined) ?? NEVER

/** From when a session may lack earlier messages with good reason: after a reset, or after a compaction. */
export function mayForgetFrom(history: View, session: SessionSeen): number {
  let from = compactedAt(history, session)
  for (const variants of session.ids.values())
    for (const { input, calledAt } of variants) if (input.kind === 'reset') from = Math.min(from, calledAt)
  return from
}

/**
 * An opaque store is judged by what the model is sent after a restart. For an accepted message and a crash, the returned
 * function gives the last request, and whether the message was there. It gives nothing if that shows nothing.
 */
export function afterRestart(
  history: View,
): (sent: Sent, crashAt: number | undefined) => { askedAt: number; isThere: boolean } | undefined {
  const isJudged = history.endAt !== undefined && !history.inputs.some(({ input }) => input.kind === 'cancel')
  const lastAsked = new Map<string, number | undefined>()
  for (const [id, session] of isJudged ? history.sessions : []) {
    const at = session.requests.at(-1)?.at
    if (at !== undefined && mayForgetFrom(history, session) > at) lastAsked.set(id, at)
  }
  return ({ input, isTraceable, endedAt, equalTexts, variants, lastSeenAt }, crashAt = NEVER) => {
    const askedAt = lastAsked.get(input.session) ?? -1
    if (!isTraceable || endedAt !== undefined || equalTexts.length + variants.length > 2 || askedAt < crashAt)
      return undefined
    return { askedAt, isThere: lastSeenAt > crashAt }
  }
}
