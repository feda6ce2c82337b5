import type { LogRecord } from '../../model/vocabulary.ts'
import type { Variant } from '../design.ts'
import type { Session } from '../session.ts'
import { sessionActions } from '../session-actions.ts'
import { serverCalls } from '../tools.ts'

const unwritten = new WeakMap<Session, LogRecord[]>()

export const resultsWaitForSiblings: Variant = {
  says: 'The result of a tool is written only when all calls of its reply are done.',
  breaks: 'finished-tools-are-kept',
  sessionActions: {
    ...sessionActions,
    logResult(session, cause) {
      const { records } = session.writer.staged
      records.push(...(unwritten.get(session) ?? []))
      sessionActions.logResult(session, cause)
      unwritten.set(session, serverCalls(session.ledger).length > 0 ? records.splice(0) : [])
    },
    endTurn(session, cause, outcome) {
      session.writer.staged.records.push(...(unwritten.get(session)?.splice(0) ?? []))
      sessionActions.endTurn(session, cause, outcome)
    },
  },
}
