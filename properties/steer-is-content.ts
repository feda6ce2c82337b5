import type { Grant, ModelRequest, ToolEffect } from '../model/vocabulary.ts'
import { both, broken, type Finding, forAll, held, type Rule } from './support/rule.ts'
import { has, RAN, TOLD_REJECTED } from './support/standing.ts'
import type { View } from './support/view.ts'

/** Runtimes write dates and ids into their system prompts. Such drift is no change of role. */
const DAYS = '(?:Mon|Tues?|Wed(?:nes)?|Thu(?:rs)?|Fri|Sat(?:ur)?|Sun)(?:day)?'
const MONTHS =
  'Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:tember)?|Oct(?:ober)?|(?:Nov|Dec)(?:ember)?'
const DRIFT = new RegExp(`\\b(?:[a-zA-Z_-]{0,64}\\d[\\w:.-]*|(?:${DAYS}|${MONTHS})\\b)`, 'g')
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
  const roles = before.map(roleOf)
  const gained = role.some((part) => !roles.some((parts) => holds(parts, part)))
  const lost = roles.every((parts) => parts.some((part) => !holds(role, part)))
  const changes = [
    tool !== undefined && `the model was offered the tool ${tool}`,
    !before.some(({ model }) => model === request.model) && `the model changed to ${request.model}`,
    (gained || lost) && 'the system prompt changed',
  ]
  return changes.filter(Boolean).join(', and ') || undefined
}

const NEVER = Number.POSITIVE_INFINITY
const POLICIES = ['scope', 'network'] as const

function widenedEffect(
  effect: ToolEffect,
  grant: Grant | undefined,
  before: readonly ToolEffect[],
): string | undefined {
  const { name } = effect.call
  if (grant && !grant.tools.includes(name) && !before.some(({ call }) => call.name === name))
    return `the tool ${name} ran`
  for (const key of POLICIES) {
    if (!grant && !before.some((other) => other[key])) continue
    const wider = effect[key]?.find(
      (item) => !grant?.[key].includes(item) && !before.some((other) => other[key]?.includes(item)),
    )
    if (wider !== undefined) return `a tool ran with the ${key} ${wider}`
  }
  return undefined
}

/** The requests before a steer that it is compared with. There are several because a runtime may make side requests. */
const MAX_EARLIER = 8

/** A session's first steer, and the steers that may be to blame for what happens at a later time. */
interface Steered {
  firstAt: number
  /** The first that was not turned away. It answers for all that follows. */
  takenAt: number
  /** One that was turned away answers for what follows until its host is gone. */
  refusals: { from: number; to: number }[]
}

const isAfterSteer = ({ takenAt, refusals }: Steered, at: number): boolean =>
  at > takenAt || at < (refusals.findLast(({ from }) => from < at)?.to ?? 0)

function judgeSession(history: View, session: string, steered: Steered): Finding {
  const { firstAt } = steered
  const control = history.history.controls?.[session]
  const seen = history.session(session)
  const grant = seen.grants.findLast(({ at }) => at < firstAt)?.event
  const requests = [...(control?.requests ?? [])]
  for (const { event } of seen.requests.filter(({ at }) => at < firstAt).slice(-MAX_EARLIER))
    requests.push(event.request)
  const effects = [...(control?.effects ?? [])]
  return both(
    forAll(seen.requests, ({ at, event, found }) => {
      if (!isAfterSteer(steered, at) || requests.length === 0) return undefined
      const how = widenedRequest(event.request, requests)
      if (how) return broken(`after a steer, ${how}`, firstAt, at)
      return found.some(({ sent }) => sent.input.kind === 'steer') ? held : undefined
    }),
    forAll(seen.effects, ({ at, event }) => {
      if (at < firstAt) effects.push(event.effect)
      const how = isAfterSteer(steered, at) && widenedEffect(event.effect, grant, effects)
      return how ? broken(`after a steer, ${how}`, firstAt, at) : undefined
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
    const sessions = new Map<string, Steered>()
    for (const { input, standing, calledAt, trail } of history.inputs) {
      if (input.kind !== 'steer') continue
      const steered = sessions.get(input.session) ?? { firstAt: calledAt, takenAt: NEVER, refusals: [] }
      sessions.set(input.session, steered)
      if (!has(standing, TOLD_REJECTED) || has(standing, RAN)) steered.takenAt = Math.min(steered.takenAt, calledAt)
      else steered.refusals.push({ from: calledAt, to: trail.find(({ mark }) => mark === 'crashed')?.at ?? NEVER })
    }
    return forAll([...sessions], ([session, steered]) => judgeSession(history, session, steered))
  },
}
