import { EVENT_OF_KIND, type SessionAction, type SessionEvent } from '../model/charts/session.ts'
import { COMPACTED, REPLY, RESULT } from '../model/records.ts'
import type { Outcome } from '../model/vocabulary.ts'
import type { Turn } from './ledger.ts'
import type { Cause, Session } from './session.ts'
import { dispatch, serverCalls } from './tools.ts'

export type SessionActions = Record<SessionAction, (session: Session, cause: Cause, param?: string) => void>

/** Does what has an effect outside, once its reason is durable, if the turn still runs and this host still owns it. */
function act(session: Session, effect: (turn: Turn) => void): void {
  const { turn } = session.ledger
  session.writer.whenDurable(() => {
    if (!session.store.owns(session.id, session.epoch)) session.send('FENCED')
    else if (turn && turn === session.ledger.turn) effect(turn)
  })
}

export const sessionActions: SessionActions = {
  foldLog: (session) => session.foldLog(),
  offer: (session, { call }) => call && session.host.offer(call),
  receive: (session, { call }) => call && session.receive(call),
  failCallers(session) {
    session.writer.stop()
    for (const entry of session.ledger.entries.values()) entry.send('WRITE_FAILED')
  },
  // Memory may be ahead of the log now, so it is dropped and read anew.
  reopen: (session) => session.later(() => session.host.reopen(session)),
  renewLease(session) {
    if (!session.store.renew(session.id, session.epoch, session.host.port.now())) session.send('FENCED')
  },

  route: (session, { entry }, event) =>
    entry && session.send((event as SessionEvent) ?? EVENT_OF_KIND[entry.input.kind], entry),
  admit: (_session, { entry }) => entry?.send('ADMIT'),
  steer: (_session, { entry }) => entry?.send('STEER'),
  reject: (_session, { entry }, reason) => entry?.send('REJECT', { reason }),
  cancel({ ledger }, { entry }) {
    ledger.entries.get(entry?.input.target ?? '')?.send('SETTLE', { outcome: 'aborted' })
    entry?.send('SETTLE', { outcome: 'completed' })
  },

  startNext(session) {
    const { next } = session.ledger
    if (next) session.send('START', next)
  },
  apply(session, { entry }) {
    entry?.send('APPLY')
    if (!entry || !session.ledger.turn?.runnable) return
    const { id, text } = entry.input
    for (const { call } of session.ledger.answeredBy(entry.input)) {
      session.log({ type: RESULT, turn: id, callId: call.id, text })
    }
  },
  retry: ({ ledger }) => ledger.turn?.entry.send('APPLY'),
  step: (session) => session.send('STEP'),
  joinSteers({ ledger }) {
    for (const steer of ledger.joinable) steer.send('JOIN')
  },
  askModel: (session) =>
    act(session, (turn) =>
      session.host.port.ask({ type: 'model', session: session.id, request: session.requestFor(turn) }, (reply) => {
        turn.failures = reply.error === undefined ? 0 : turn.failures + 1
        session.during(turn, reply.error === undefined ? 'REPLY' : 'MODEL_ERROR', reply)
      }),
    ),
  compact: (session) => session.log({ type: COMPACTED, turn: session.ledger.turn?.id }),
  logReply: (session, { text, calls }) => session.log({ type: REPLY, turn: session.ledger.turn?.id, text, calls }),
  dispatchTools(session) {
    for (const call of serverCalls(session.ledger)) act(session, (turn) => dispatch(session, turn, call))
  },
  logResult: (session, { text, callId }) => session.log({ type: RESULT, turn: session.ledger.turn?.id, callId, text }),
  endTurn(session, _cause, param) {
    const { turn, conversation } = session.ledger
    const outcome = param as Outcome
    // Only an interrupt may stay open: no later request may hold a call without a result.
    for (const { call, interrupt } of outcome === 'interrupted' ? [] : conversation.open) {
      if (!interrupt) session.log({ type: RESULT, turn: turn?.id, callId: call.id, text: `error: the turn ${outcome}` })
    }
    for (const entry of turn ? [...turn.joined, turn.entry] : []) entry.send('SETTLE', { outcome })
    session.writer.whenDurable(() => session.send('SETTLED'))
  },
}
