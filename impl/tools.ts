import type { Dispatch } from '../model/permissions-kit.ts'
import type { Grant, Message, ToolCall } from '../model/vocabulary.ts'
import type { Ledger, Turn } from './ledger.ts'
import type { Session } from './session.ts'

type Then = (result: string) => void

/** The open calls that the host must answer now, and not the client or a person. */
export function serverCalls({ conversation, permissions }: Ledger): ToolCall[] {
  const calls: ToolCall[] = []
  for (const { call } of conversation.open) if (permissions.dispatchOf(call.id)) calls.push(call)
  return calls
}

function perform(
  session: Session,
  step: Dispatch | undefined,
  call: ToolCall,
  { scope, network }: Grant,
  then: Then,
): void {
  if (step?.type === 'run')
    session.host.port.ask({ type: 'tool', session: session.id, effect: { call, scope, network } }, ({ text }) =>
      then(text),
    )
  else then(step?.param ?? 'error: a sub-agent cannot do that')
}

/** A sub-agent lives in memory, and runs one call after another. Its last reply is the result of the call that started it. */
function runSubAgent(session: Session, turn: Turn, messages: Message[], then: Then): void {
  const { permissions } = session.ledger
  if (session.ledger.turn !== turn || !session.store.owns(session.id, session.epoch)) {
    then('error: it was stopped')
    return
  }
  const grant = permissions.subAgentGrant
  const goOn = (message: Message): void => runSubAgent(session, turn, [...messages, message], then)
  const reply = messages.findLast(({ role }) => role === 'assistant')
  const next = reply?.calls?.find(({ id }) => !messages.some(({ callId }) => callId === id))
  if (next) {
    perform(session, permissions.subAgentDispatchOf(next), next, grant, (text) =>
      goOn({ role: 'tool', text, callId: next.id }),
    )
    return
  }
  const request = { model: grant.model, system: grant.role, tools: grant.tools, messages }
  session.host.port.ask({ type: 'model', session: session.id, request }, ({ text, calls, error }) =>
    calls.length > 0 ? goOn({ role: 'assistant', text, calls }) : then(error ?? text),
  )
}

/** Does what the call's chart says, under the session's grant. */
export function dispatch(session: Session, turn: Turn, call: ToolCall): void {
  const { permissions } = session.ledger
  const step = permissions.dispatchOf(call.id)
  const then: Then = (text) => session.during(turn, 'RESULT', { text, callId: call.id })
  if (step?.type === 'delegate') runSubAgent(session, turn, [{ role: 'user', text: call.args }], then)
  else perform(session, step, call, permissions.grant, then)
}
