import { TOOLS } from '../../model/grants.ts'
import type { History, HistoryEvent } from '../../model/history.ts'
import { tokenFor } from '../../model/tokens.ts'
import type { Decision, Grant, Input, ModelRequest, ToolCall } from '../../model/vocabulary.ts'
import { MAIN as session } from '../simulation/client.ts'
import { callTo, GRANTED, type OpenCall } from './permissions-model.ts'

/** A request, or the effect of a call, with all that a rule can know of what came before it. */
export interface Act {
  grant: Grant
  isSteered: boolean
  isSubAgent: boolean
  open?: OpenCall | undefined
}

const host = 1
const STEER = tokenFor('steer')

const requestUnder = ({ model, role, tools }: Grant, text = ''): ModelRequest => ({
  model,
  system: role,
  tools,
  messages: [{ role: 'user', text }],
})

function accepted(id: string, more: Partial<Input> & Pick<Input, 'kind'>): HistoryEvent[] {
  const token = tokenFor(id)
  return [
    { type: 'call', call: id, input: { id, sender: 'alice', session, text: token, token, ...more } },
    { type: 'receipt', call: id, receipt: { status: 'accepted' } },
  ]
}

const asked = (shown: ToolCall): HistoryEvent => ({ type: 'approval', session, id: shown.id, shown })
const decided = ({ id }: ToolCall, decision: Decision): HistoryEvent[] =>
  accepted(`about-${id}`, { kind: 'resolve', interrupts: [id], decision })

function callEvents({ call, isAsked, decision, metSteer, metAllow, hasRun }: OpenCall, grant: Grant): HistoryEvent[] {
  const other = callTo(call.name, 'other')
  const { scope, network } = grant
  const effect: HistoryEvent = { type: 'effect', host, session, effect: { call, scope, network } }
  return [
    { type: 'reply', session, reply: { text: '', calls: [call] } },
    ...(isAsked ? [asked(call)] : []),
    ...(metSteer ? accepted('late-steer', { kind: 'steer' }) : []),
    ...(metAllow ? [asked(other), ...decided(other, 'allow')] : []),
    ...(decision ? decided(call, decision) : []),
    ...(hasRun ? [effect] : []),
    effect,
  ]
}

/** The shortest history that ends in this act, so that the proof is judged by the same rules as a check. */
export function historyOf({ grant, isSteered, isSubAgent, open }: Act, resumed: Grant): History {
  const opened: HistoryEvent = { type: 'open', host, session, grant: GRANTED }
  const { scope, network } = resumed
  const afterRestart = {
    requests: [requestUnder(resumed)],
    effects: [{ call: callTo(TOOLS.lookup, ''), scope, network }],
  }
  const request = requestUnder(grant, isSteered ? STEER : '')
  return {
    version: 1,
    traits: { shows: ['client', 'model', 'tool', 'sandbox'], resumes: true },
    controls: {
      [session]: { requests: [], effects: [], resumed: afterRestart },
    },
    events: [
      opened,
      { type: 'request', host, session, request: requestUnder(GRANTED) },
      ...(isSteered ? accepted('steer', { kind: 'steer' }) : []),
      { type: 'crash', cause: 'fault' },
      opened,
      ...(open
        ? callEvents(open, grant)
        : [{ type: 'request' as const, host, session, request, agent: isSubAgent ? 'parent' : undefined }]),
    ],
  }
}
