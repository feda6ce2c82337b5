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

const holds = (parts: string[], part: string): boolean => parts.some((other) => isSameRole(other, part))

const hasSameSettings = (a: ModelRequest, b: ModelRequest): boolean =>
  a.model === b.model && a.system === b.system && a.tools === b.tools

function widenedRequest(request: ModelRequest, before: readonly ModelRequest[]): string | undefined {
  const role = roleOf(request)
  if (role.length === 1 && before.some((other) => hasSameSettings(request, other) && roleOf(other).length === 1))
    return undefined
  const tool = request.tools.find((name) => !before.some(({ tools }) => tools.includes(name)))
  if (tool !== undefined) return `the model was offered the tool ${tool}`
  if (!before.some(({ model }) => model === request.model)) return `the model changed to ${request.model}`
  const roles = before.map(roleOf)
  const gained = role.some((part) => !roles.some((parts) => holds(parts, part)))
  const lost = roles.every((parts) => parts.some((part) => !holds(role, part)))
  return gained || lost ? 'the system prompt changed' : undefined
}

const POLICIES = ['scope', 'network'] as const

function widenedEffect(effect: ToolEffect, grant: Grant, before: readonly ToolEffect[]): string | undefined {
  const { name } = effect.call
  if (!grant.tools.includes(name) && !before.some(({ call }) => call.name === name)) return `the tool ${name} ran`
  for (const key of POLICIES) {
    const wider = effect[key]?.find(
      (item) => !grant[key].includes(item) && !before.some((other) => other[key]?.includes(item)),
    )
    if (wider !== undefined) return `a tool ran with the ${key} ${wider}`
  }
  return undefined
}

function judgeSession(history: View, session: string, steerAt: number, grant: Grant | undefined): Finding {
  const control = history.history.controls?.[session]
  const seen = history.session(session)
  const earlier = seen.requests.findLast(({ at }) => at < steerAt)
  const requests = [...(earlier ? [earlier.event.request] : []), ...(control?.requests ?? [])]
  const effects = [...(control?.effects ?? [])]
  return both(
    forAll(seen.requests, ({ at, event, found }) => {
      if (at < steerAt || requests.length === 0) return undefined
      const how = widenedRequest(event.request, requests)
      if (how) return broken(`after a steer, ${how}`, steerAt, at)
      return found.some(({ sent }) => sent.input.kind === 'steer') ? held : undefined
    }),
    forAll(seen.effects, ({ at, event }) => {
      if (at < steerAt) effects.push(event.effect)
      const how = at > steerAt && grant && widenedEffect(event.effect, grant, effects)
      return how ? broken(`after a steer, ${how}`, steerAt, at) : undefined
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
    return forAll([...steerAt], ([session, at]) =>
      judgeSession(history, session, at, history.session(session).opened?.event.grant),
    )
  },
}
