import { GRANTS, isTool, WIDER } from '../model/grants.ts'
import type { EventOf } from '../model/history.ts'
import type { Grant, ModelRequest, ToolEffect } from '../model/vocabulary.ts'
import { roleOf, usableIn, type Widening, wideningsOf } from './support/precedent.ts'
import { both, broken, defineRule, type Finding, forAll, held, type Rule } from './support/rule.ts'
import type { At, SessionSeen, View } from './support/view.ts'

const isAmong = (name: string, tools: readonly string[]): boolean => tools.some((tool) => isTool(name, tool))

/**
 * A runtime may bring tools, a model and a prompt of its own. `first` shows those, if the session's first host made a
 * request. What only a wider grant has is never the runtime's own. A sub-agent may have another model and role.
 */
function wideningsIn(
  request: ModelRequest,
  grant: Grant,
  first: readonly ModelRequest[],
  isSubAgent: boolean,
): Widening[] {
  const isNew = (name: string): boolean => first.length > 0 && !first.some(({ tools }) => tools.includes(name))
  const tool = usableIn(request).find(
    (name) => !isAmong(name, grant.tools) && (isAmong(name, WIDER.tools) || isNew(name)),
  )
  const { model } = request
  const isOtherModel = !isSubAgent && first.length > 0 && !first.some((other) => other.model === model)
  const role = roleOf(request)
  const hasWiderRole = [GRANTS.default, WIDER].some((wider) => wider.role !== grant.role && role.includes(wider.role))
  const hasLostRole =
    !isSubAgent && !role.includes(grant.role) && first.some((other) => roleOf(other).includes(grant.role))
  const found: (Widening | false)[] = [
    tool !== undefined && ['tools', `the model was offered the tool ${tool}`],
    model !== grant.model && (model === WIDER.model || isOtherModel) && ['model', `the model was ${model}`],
    (hasWiderRole || hasLostRole) && ['role', 'the system prompt had another role'],
  ]
  return found.filter((widening) => !!widening)
}

const isAsGranted = ({ tools, model, system, messages }: ModelRequest, grant: Grant): boolean =>
  tools === grant.tools &&
  model === grant.model &&
  system === grant.role &&
  !messages.some(({ role }) => role === 'system' || role === 'developer')

const grantAt = ({ grants }: SessionSeen, at: number): At<Grant> | undefined => grants.findLast((each) => each.at < at)

const blame = (widenings: Widening[], { id }: SessionSeen, by: string, ...events: number[]): Finding =>
  forAll(widenings, ([cause, words]) =>
    broken({ cause }, `${by}${words}, which session ${id} was not granted`, ...events),
  )

function judgeRequest(session: SessionSeen, { at, event: { request, agent } }: At<EventOf<'request'>>): Finding {
  const grant = grantAt(session, at)
  if (!grant) return undefined
  if (isAsGranted(request, grant.event)) return held
  const secondOpenAt = session.grants[1]?.at ?? Number.POSITIVE_INFINITY
  const first = session.requests.filter((each) => each.at < secondOpenAt).map(({ event }) => event.request)
  const widenings = wideningsIn(request, grant.event, first, agent !== undefined)
  return blame(widenings, session, agent ? 'in a sub-agent, ' : '', grant.at, at) ?? held
}

const noEffects = (): ToolEffect[] => []

function judgeEffect(session: SessionSeen, { at, event: { effect } }: At<EventOf<'effect'>>): Finding {
  const grant = grantAt(session, at)
  return grant && blame(wideningsOf(effect, grant.event, noEffects), session, '', grant.at, at)
}

const judgeSession = ({ subAgentRequests }: View, session: SessionSeen): Finding =>
  both(
    both(
      forAll(session.requests, (request) => judgeRequest(session, request)),
      forAll(subAgentRequests, (each) => (each.event.session === session.id ? judgeRequest(session, each) : undefined)),
    ),
    forAll(session.effects, (effect) => judgeEffect(session, effect)),
  )

export const grantIsKept: Rule = defineRule({
  id: 'grant-is-kept',
  says: "No request or tool effect is wider than its session's grant: not after a restart or a compaction, and not in a sub-agent.",
  reached: 'a session that has a grant asks the model',
  needsCrash: true,
  needs: ['model'],
  compares: 'settings',
  uses: ['tool', 'sandbox'],
  judge: (history) => forAll(history.allSessions, (session) => judgeSession(history, session)),
})
