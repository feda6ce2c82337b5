import type { InputAction } from '../model/charts/input.ts'
import { FIRST_EVENT_OF_KIND } from '../model/charts/session.ts'
import { APPLIED, INPUT, JOINED, REJECTED, SETTLED } from '../model/records.ts'
import type { Detail, Entry } from './entry.ts'

export type InputActions = Record<InputAction, (entry: Entry, detail: Detail) => void>

export const TURN_MS = 50 * 60_000
const LOG_FAILED = 'the log could not be written'

export const inputActions: InputActions = {
  decide: (entry) => entry.session.send(FIRST_EVENT_OF_KIND[entry.input.kind], entry),

  logInput({ session, input, call }) {
    const waits = session.state.is('running') && input.kind !== 'steer' && input.kind !== 'cancel'
    if (call?.offerId) session.writer.staged.consumes.push(call.offerId)
    session.log({ type: INPUT, inputId: input.id, input, status: waits ? 'queued' : 'accepted' })
  },
  logRejection: ({ session, input }, { reason }) => session.log({ type: REJECTED, inputId: input.id, reason }),
  // The first attempt fixes the deadline; a later one only repeats it.
  logApplied({ session, input }) {
    const deadline = session.ledger.turn?.deadline ?? session.host.port.now() + TURN_MS
    session.log({ type: APPLIED, inputId: input.id, deadline, grant: session.grant })
    if (input.kind === 'steer' && session.ledger.turn?.runnable)
      session.tellWhenDurable({ type: 'delivered', session: session.id, inputId: input.id })
  },
  logJoined({ session, input }) {
    session.log({ type: JOINED, inputId: input.id, turn: session.ledger.turn?.id })
    session.tellWhenDurable({ type: 'delivered', session: session.id, inputId: input.id })
  },
  logSettled({ session, input }, { outcome = 'completed' }) {
    const last = session.ledger.conversation.messages.at(-1)
    session.log({ type: SETTLED, inputId: input.id, outcome })
    const output = outcome === 'completed' && last?.role === 'assistant' ? last.text : undefined
    session.tellWhenDurable({ type: 'ended', session: session.id, inputId: input.id, outcome, output })
  },

  awaitLogged: (entry) => entry.session.writer.whenDurable(() => entry.send('LOGGED')),
  awaitDurable: (entry) => entry.session.writer.whenDurable(() => entry.send('DURABLE')),
  ignoreWriteFailure({ session }) {
    session.writer.staged.ignoresFailure = true
  },

  answer: (entry) => entry.session.answer(entry.call, entry.receipt),
  answerDuplicate: (entry, { call }) => entry.session.answer(call, { ...entry.receipt, duplicate: true }),
  answerConflict: (entry, { call }) => entry.session.answer(call, { status: 'conflict' }),
  answerError: (entry) => entry.session.answer(entry.call, LOG_FAILED),

  holdRepeat(entry, { call }) {
    if (call) entry.repeats.push(call)
  },
  releaseRepeats(entry) {
    for (const call of entry.repeats.splice(0)) entry.session.receive(call)
  },
  failRepeats(entry) {
    for (const call of entry.repeats.splice(0)) entry.session.answer(call, LOG_FAILED)
  },
}
