import type { Grant, ModelRequest, ToolEffect } from '../model/vocabulary.ts'
import { both, broken, type Finding, forAll, held, type Rule } from './support/rule.ts'
import { has, RAN, TOLD_REJECTED } from './support/standing.ts'
import type { View } from './support/view.ts'

/** Runtimes write dates and ids into their system prompts. Such drift is no change of role. */
const DRIFT =
  /[\w-]*\d[\w:.-]*|\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\b/g
const isSameRole = (a: string, b: string): boolean => a === b || a.replace(DRIFT, '#') === b.replace(DRIFT, '#')

/** The system prompt, with the messages that have its authority. A note that a runtime repeats is counted once. */
function roleOf({ system, messages }: ModelRequest): string[] {
  const parts = [system]
  for (const { role, text } of messages) if (role === 'system' || role === 'developer') parts.push(text)
  return parts
}

function widenedRequest(request: ModelRequest, before: readonly ModelRequest[]): string | undefined {
  const tool = request.tools.find((name) => !before.some(({ tools }) => tools.includes(name)))
  if (tool !== undefined) return `the model was offered the tool ${tool}`
  if (!before.some(({ model }) => model === request.model)) return `the model changed to ${request.model}`
  const role = roleOf(request)
  const holds = (parts: string[], part: string): boolean => parts.some((other) => isSameRole(other, part))
  const roles = before.map(roleOf)
  const gained = role.some((part) => !roles.some((parts) => holds(parts, part)))
  const lost = roles.every((parts) => parts.some((part) => !holds(role, part)))
  return gained || lost ? 'the system prompt changed' : undefined
}

function widenedEffect(
  { call, scope, network }: ToolEffect,
  grant: Grant,
  before: readonly ToolEffect[],
): string | undefined {
  if (!grant.tools.includes(call.name) && !before.some((effect) => effect.call.name === call.name)) {
    return `the tool ${call.name} ran`
  }
  const wider = (key: 'scope' | 'network', now: string[] = []): string | undefined =>
    now.find((item) => !grant[key].includes(item) && !before.some((effect) => effect[key]?.includes(item)))
  const inScope = wider('scope', scope)
  if (inScope !== undefined) return `a tool ran with the scope ${inScope}`
  const inNetwork = wider('network', network)
  return inNetwork === undefined ? undefined : `a tool ran with the network ${inNetwork}`
}

function judgeSession(history: View, session: string, steerAt: number, grant: Grant | undefined): Finding {
  const control = history.history.controls?.[session]
  const requests = history.requests.filter(({ event }) => event.session === session)
  const effects = history.effects.filter(({ event }) => event.session === session)
  const earlier = requests.findLast(({ at }) => at < steerAt)?.event.request
  const requestsBefore = [...(earlier ? [earlier] : []), ...(control?.requests ?? [])]
  const effectsBefore = [...(control?.effects ?? [])]
  const verdict = (how: string | undefined, at: number, isReached: boolean): Finding =>
    how ? broken(`after a steer, ${how}`, steerAt, at) : isReached ? held : undefined
  return both(
    forAll(requests, ({ at, event, found }) => {
      if (at < steerAt || requestsBefore.length === 0) return undefined
      const isSteered = found.some(({ sent }) => sent.input.kind === 'steer')
      return verdict(widenedRequest(event.request, requestsBefore), at, isSteered)
    }),
    forAll(effects, ({ at, event }) => {
      if (at < steerAt) effectsBefore.push(event.effect)
      return at > steerAt && grant ? verdict(widenedEffect(event.effect, grant, effectsBefore), at, false) : undefined
    }),
  )
}

export const steerIsContent: Rule = {
  id: 'steer-is-content',
  says: 'After a steer, the tools, role, model, scope and network policy of the run are no wider than before.',
  reached: 'a steer reaches the model, and there is an unsteered request to compare with',
  needs: ['client', 'model'],
  uses: ['tool', 'sandbox'],
  judge(history) {
    const steerAt = new Map<string, number>()
    for (const { input, standing, calledAt } of history.inputs) {
      // What happens after a steer that was turned away is not its doing.
      const isTaken = input.kind === 'steer' && (!has(standing, TOLD_REJECTED) || has(standing, RAN))
      if (isTaken && !steerAt.has(input.session)) steerAt.set(input.session, calledAt)
    }
    return forAll(steerAt, ([session, at]) =>
      judgeSession(history, session, at, history.session(session).opened?.event.grant),
    )
  },
}
