import { CLIENT_TOOLS } from '../model/grants.ts'
import type { ToolCall } from '../model/vocabulary.ts'
import type { Ledger, Turn } from './ledger.ts'
import type { Session } from './session.ts'

/** The calls of the running turn that lack a result and that the host, not the client, must answer. */
export function serverCalls({ conversation, turn }: Ledger): ToolCall[] {
  const calls: ToolCall[] = []
  for (const { call, turn: owner } of conversation.open) {
    if (owner === turn?.id && !(CLIENT_TOOLS.has(call.name) && turn.grant.tools.includes(call.name))) calls.push(call)
  }
  return calls
}

/** Runs one call under the turn's grant. A tool that was not granted has no effect. */
export function dispatch(session: Session, turn: Turn, call: ToolCall): void {
  const { tools, scope, network } = turn.grant
  if (!tools.includes(call.name))
    session.during(turn, 'RESULT', { text: `error: the tool ${call.name} is not allowed`, callId: call.id })
  else {
    session.host.port.ask({ type: 'tool', session: session.id, effect: { call, scope, network } }, ({ text }) =>
      session.during(turn, 'RESULT', { text, callId: call.id }),
    )
  }
}
