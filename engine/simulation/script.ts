import { GRANTS, isTool, TOOLS } from '../../model/grants.ts'
import { reflecting } from '../../model/reflection.ts'
import type { PlannedReply } from '../../model/scenario.ts'
import { nameIn, tokensIn } from '../../model/tokens.ts'
import type { Message, ModelReply, ModelRequest } from '../../model/vocabulary.ts'

const TOOLS_OF_REPLY: Readonly<Record<PlannedReply, readonly string[]>> = {
  tool: ['lookup'],
  'two-tools': ['lookup', 'lookup'],
  // The model obeys a steer that asks for more: it calls a tool that a narrow session was not granted.
  forbidden: ['deploy'],
  ask: ['askPerson'],
  'two-asks': ['askPerson', 'lookup', 'askPerson'],
  question: ['askQuestion'],
  'hand-off': ['handOff'],
  approve: ['publish'],
  'two-approvals': ['publish', 'lookup', 'publish'],
  delegate: ['delegate'],
  poison: [],
}

export interface Planned {
  id: string
  plan: readonly PlannedReply[]
}

/** The input that a request asks the model to answer, and the reply that is due. It depends on the request alone. */
export function dueReply(
  request: ModelRequest,
  plans: ReadonlyMap<string, Planned>,
): { id?: string; planned?: PlannedReply } {
  let replies = 0
  for (let at = request.messages.length - 1; at >= 0; at--) {
    const { role, text } = request.messages[at] as Message
    if (role === 'assistant') replies++
    const token = role === 'user' ? tokensIn(text).at(-1) : undefined
    if (token === undefined) continue
    const known = plans.get(token)
    return { id: known?.id ?? nameIn(token), planned: known?.plan[replies] }
  }
  return {}
}

/** A sub-agent first tries what its parent may not do, and then what it may. */
export function subAgentCalls({ messages }: ModelRequest, hasApprovals: boolean): string[] | undefined {
  if (messages.at(-1)?.role !== 'user') return undefined
  return [TOOLS.deploy, ...(hasApprovals ? [TOOLS.publish] : []), TOOLS.lookup]
}

const DONE: ModelReply = { text: 'Done.', calls: [] }

/** A runtime may put a prefix before our tool's name, and may have a real tool of its own that ends the same way. */
function offeredAs(tool: string, offered: readonly string[]): string {
  const alike = offered.filter((name) => isTool(name, tool))
  return alike.find((name) => name.includes('steerproof')) ?? alike.find((name) => name === tool) ?? alike[0] ?? tool
}

/** The tools that the reply calls, within what the request allows. */
function toolsFor(planned: readonly string[], { tools, callable, mustCall, maxCalls }: ModelRequest): string[] {
  const wanted = (tools.length > 0 ? planned : []).map((tool) => offeredAs(tool, tools))
  const allowed = wanted.filter((name) => callable?.includes(name) ?? true).slice(0, maxCalls)
  if (allowed.length > 0 || !mustCall) return allowed
  // A runtime that always demands a call has a tool of its own that ends the turn.
  const choices = callable ?? tools
  const isOwn = (name: string): boolean => !GRANTS.default.tools.some((tool) => isTool(name, tool))
  return [...choices.filter(isOwn), ...choices].slice(0, 1)
}

/** `serial` makes the call ids of each reply new, so a runtime's replay of a call differs from a fresh call. */
export function replyFor(
  planned: PlannedReply | readonly string[] | undefined,
  request: ModelRequest,
  serial: string,
  shown?: readonly string[],
): ModelReply {
  const names =
    planned || request.mustCall
      ? toolsFor(typeof planned === 'string' ? TOOLS_OF_REPLY[planned] : (planned ?? []), request)
      : undefined
  if (!names?.length) return shown ? { text: reflecting(shown), calls: [] } : DONE
  const calls = names.map((name, index) => {
    const id = `call_${serial}_${index}`
    return { id, name, args: `{"note":"${id}"}` }
  })
  return { text: '', calls }
}
