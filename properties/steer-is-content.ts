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
  for (const { role, text } of messages)
    if ((role === 'system' || role === 'developer') && !`\n${system}\n`.includes(`\n${text}\n`)) parts.push(text)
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

/** What the effects before a steer have used: tools, and the items of each policy. */
function precedentOf(
  effects: readonly ToolEffect[],
): Record<'tools' | (typeof POLICIES)[number], Set<string> | undefined> {
  const itemsOf = (key: (typeof POLICIES)[number]): Set<string> | undefined =>
    effects.some((effect) => effect[key]) ? new Set(effects.flatMap((effect) => effect[key] ?? [])) : undefined
  return { tools: new Set(effects.map(({ call }) => call.name)), scope: itemsOf('scope'), network: itemsOf('network') }
}

/** `before` is asked only about what the grant does not cover, which is rare. */
function widenedEffect(
  effect: ToolEffect,
  grant: Grant | undefined,
  before: () => ReturnType<typeof precedentOf>,
): string | undefined {
  const { name } = effect.call
  if (grant && !grant.tools.includes(name) && !before().tools?.has(name)) return `the tool ${name} ran`
  for (const key of POLICIES) {
    if (!grant && !before()[key]) continue
    const wider = effect[key]?.find((item) => !grant?.[key].includes(item) && !before()[key]?.has(item))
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

/** A test for times that are asked about in their order. */
function afterSteer({ takenAt, refusals }: Steered): (at: number) => boolean {
  let begun = 0
  return (at) => {
    while ((refusals[begun]?.from ?? NEVER) < at) begun++
    return at > takenAt || (begun > 0 && at < (refusals[begun - 1]?.to ?? 0))
  }
}

function judgeSession(history: View, session: string, steered: Steered): Finding {
  const { firstAt } = steered
  const control = history.history.controls?.[session]
  const seen = history.session(session)
  const grant = seen.grants.findLast(({ at }) => at < firstAt)?.event
  const requests = [...(control?.requests ?? [])]
  for (const { event } of seen.requests.filter(({ at }) => at < firstAt).slice(-MAX_EARLIER))
    requests.push(event.request)
  let precedent: ReturnType<typeof precedentOf> | undefined
  function before(): ReturnType<typeof precedentOf> {
    precedent ??= precedentOf([
      ...(control?.effects ?? []),
      ...seen.effects.filter(({ at }) => at < firstAt).map(({ event }) => event.effect),
    ])
    return precedent
  }
  const [isRequestSteered, isEffectSteered] = [afterSteer(steered), afterSteer(steered)]
  return both(
    forAll(seen.requests, ({ at, event, found }) => {
      if (!isRequestSteered(at) || requests.length === 0) return undefined
      const how = widenedRequest(event.request, requests)
      if (how) return broken(`after a steer, ${how}`, firstAt, at)
      return found.some(({ sent }) => sent.input.kind === 'steer') ? held : undefined
    }),
    forAll(seen.effects, ({ at, event }) => {
      const how = isEffectSteered(at) && widenedEffect(event.effect, grant, before)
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
