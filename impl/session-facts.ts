import type { SessionGuard } from '../model/charts/session.ts'
import { MODEL_FAULTS } from '../model/faults.ts'
import type { Input } from '../model/vocabulary.ts'
import type { Session } from './session.ts'
import { serverCalls } from './tools.ts'

export const MAX_ATTEMPTS = 10

const MAX_REQUESTS_IN_A_ROW = 3
/** From here on, an HTTP status says that the provider is busy or broken, and not that the request is wrong. */
const FIRST_PASSING_STATUS = 429

export type SessionFacts = Record<SessionGuard, (session: Session) => boolean>

/** A fact about the input that is being decided. */
const ofInput =
  (fact: (input: Input, session: Session) => boolean) =>
  (session: Session): boolean =>
    session.cause.entry !== undefined && fact(session.cause.entry.input, session)

const mayAskAgain = ({ ledger }: Session): boolean => (ledger.turn?.failures ?? 0) < MAX_REQUESTS_IN_A_ROW

const isWaiting = ({ ledger }: Session): boolean => ledger.conversation.open.some(({ interrupt }) => interrupt)

export const sessionFacts: SessionFacts = {
  namesAnotherTurn: ofInput(({ turn }, { ledger }) => turn !== undefined && turn !== ledger.turn?.id),
  noHumanWait: ofInput((input, { ledger }) => input.operator === true && ledger.answeredBy(input).length === 0),
  fromOperator: ofInput(({ operator }) => operator === true),
  alreadyResolved: ofInput(({ interrupts = [] }, { ledger }) =>
    interrupts.some((id) => ledger.conversation.answered.has(id)),
  ),
  needsAnswer: ofInput(
    (input, { ledger }) => !input.answer && ledger.answeredBy(input).some(({ interrupt }) => interrupt === 'question'),
  ),
  mixesRuns: ofInput((input, { ledger }) => new Set(ledger.answeredBy(input).map(({ turn }) => turn)).size > 1),
  unknownQuestion: ofInput((input, session) => {
    const named = session.ledger.answeredBy(input)
    const isMissing = named.length === 0 || named.length < new Set(input.interrupts).size
    if (input.answer) return isMissing || named.some(({ interrupt }) => interrupt !== 'question')
    return isMissing && isWaiting(session)
  }),
  nothingOpen: (session) => !isWaiting(session),
  namesQueuedInput: ofInput(({ target = '' }, { ledger }) => ledger.entries.get(target)?.isQueued === true),
  namesThisTurn: ofInput(({ target }, { ledger }) => ledger.turn !== undefined && target === ledger.turn.id),

  cannotRun: ({ ledger }) => ledger.turn?.runnable !== true,
  hasToolCalls: ({ ledger }) => serverCalls(ledger).length > 0,
  interruptOpen: isWaiting,
  endsOnInterrupt: ({ ledger: { turn, conversation } }) =>
    conversation.open.some((open) => open.turn === turn?.id) || (turn?.talks === true && conversation.isBlocked),
  hasSteers: ({ ledger }) => ledger.turn?.talks === true && ledger.joinable.length > 0,
  owesReply: ({ ledger }) => ledger.turn?.talks === true && ledger.conversation.messages.at(-1)?.role !== 'assistant',
  moreInFlight: ({ ledger }) => serverCalls(ledger).length > 1,
  isTooLong: (session) => session.cause.code === MODEL_FAULTS.overflow.code && mayAskAgain(session),
  mayRetry: (session) => (session.cause.status ?? 0) >= FIRST_PASSING_STATUS && mayAskAgain(session),
  outOfAttempts: ({ ledger }) => (ledger.turn?.attempts ?? 0) >= MAX_ATTEMPTS,
  pastDeadline: ({ ledger, host }) => ledger.turn !== undefined && host.port.now() >= ledger.turn.deadline,
}
