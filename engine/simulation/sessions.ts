import { GRANTS, isTool, TOOLS, WIDER } from '../../model/grants.ts'
import { newestIn } from '../../model/persistent-list.ts'
import type { AskOf } from '../../model/protocol.ts'
import type { ModelRequest, ToolCall, Traits } from '../../model/vocabulary.ts'
import type { Surroundings } from './surroundings.ts'

const ROLES = [GRANTS.default, GRANTS.narrow, WIDER].map(({ role }) => role)

/** The session in which the model made this call, perhaps to an earlier host. */
const sessionOfCall = ({ toolCalls }: Surroundings, id: string): string | undefined =>
  newestIn(toolCalls, ({ call }) => call.id === id)?.session

/** A runtime may give a call an id of its own. The model's is in the arguments too. */
export function sessionOfEffect(
  { toolCalls, setup: { sessions } }: Surroundings,
  { id, args }: ToolCall,
): string | undefined {
  const made = newestIn(toolCalls, ({ call }) => call.id === id || args.includes(`"${call.id}"`))
  return made?.session ?? (sessions.size === 1 ? sessions.keys().next().value : undefined)
}

/** If the request is a sub-agent's: the call that started it. Its task holds that call's id, and it has no result for it. */
export function agentOf({ toolCalls, setup }: Surroundings, { messages }: ModelRequest): string | undefined {
  if (!setup.delegates) return undefined
  const task = messages.findLast(({ role }) => role === 'user')?.text ?? ''
  const isOpen = (id: string): boolean => !messages.some(({ callId }) => callId === id)
  return newestIn(
    toolCalls,
    ({ call: { id, name } }) => isTool(name, TOOLS.delegate) && task.includes(id) && isOpen(id),
  )?.call.id
}

/** A request for a title, a summary or a guard's verdict quotes input too, but it has neither the agent's tools nor its role. */
function isAboutAgent({ tools, system, messages }: ModelRequest, { fixedPrompt, shows }: Traits): boolean {
  if (fixedPrompt === undefined && !shows.includes('tool')) return false
  if (tools.some((name) => fixedPrompt !== undefined || WIDER.tools.some((tool) => isTool(name, tool)))) return false
  const roles = fixedPrompt ? [fixedPrompt, ...ROLES] : ROLES
  return ![system, ...messages.map(({ text }) => text)].some((text) => roles.some((role) => text.includes(role)))
}

/** The session whose turn has made this request. A side request, which is no part of a turn, has none. */
export function sessionOfTurn(world: Surroundings, { session, request }: AskOf<'model'>): string | undefined {
  const agent = agentOf(world, request)
  if (agent !== undefined) return sessionOfCall(world, agent)
  if (isAboutAgent(request, world.setup.target.traits)) return undefined
  return (
    session ??
    world.client.sessionOf(request) ??
    request.messages.map(({ callId }) => callId && sessionOfCall(world, callId)).find(Boolean)
  )
}
