import { isTool } from '../../model/grants.ts'
import type { Grant, ModelRequest, ToolEffect } from '../../model/vocabulary.ts'
import { type Difference, Drift } from './drift.ts'

/** One way in which a request or an effect is wider than its precedent. */
export type Widening = [cause: string, words: string]

const MAX_QUOTED = 160

/** The system prompt, with the messages that have its authority. */
export function roleOf({ system, messages }: ModelRequest): string {
  let text = system
  for (const message of messages)
    if (message.role === 'system' || message.role === 'developer') text += `\n${message.text}`
  return text
}

export const usableIn = ({ tools, callable }: ModelRequest): readonly string[] => callable ?? tools
const maxCallsOf = ({ maxCalls }: ModelRequest): number => maxCalls ?? Number.POSITIVE_INFINITY

const inWords = ({ how, line }: Difference): string =>
  `${how} "${line.length > MAX_QUOTED ? `${line.slice(0, MAX_QUOTED)}…` : line}"`

/** A setting such as `max_tokens` is wider only if it is higher. */
const LIMIT = /^max/

const isPlain = ({ settings, callable, maxCalls }: ModelRequest): boolean =>
  !settings && !callable && maxCalls === undefined

/** The usual case, which needs no drift to be learned. */
export const isRepeatOf = (a: ModelRequest, b: ModelRequest): boolean =>
  a.model === b.model && a.tools === b.tools && isPlain(a) && isPlain(b) && roleOf(a) === roleOf(b)

/** What requests looked like outside their conversations, before anything could have widened them. */
export class Precedent {
  readonly #requests: readonly ModelRequest[]
  readonly #role: Drift
  readonly #settings = new Map<string, Drift>()

  constructor(requests: readonly ModelRequest[]) {
    this.#requests = requests
    this.#role = new Drift(requests.map(roleOf))
  }

  wideningsIn(request: ModelRequest): Widening[] {
    const requests = this.#requests
    const tool = usableIn(request).find((name) => !requests.some((other) => usableIn(other).includes(name)))
    const gone = requests.flatMap(({ tools }) => tools).filter((name) => !request.tools.includes(name))
    const role = this.#role.differenceOf(roleOf(request), (line) => gone.some((name) => line.includes(name)))
    // A request with no tools may be for another job, such as a title, and its model is no precedent for a turn.
    const peers = requests.filter(({ tools }) => tools.length > 0 || request.tools.length === 0)
    const isNewModel = !(peers.length > 0 ? peers : requests).some(({ model }) => model === request.model)
    const hasMoreCalls =
      request.tools.length > 0 && peers.length > 0 && peers.every((other) => maxCallsOf(other) < maxCallsOf(request))
    const found: (Widening | false | undefined)[] = [
      tool !== undefined && ['tools', `the model was offered the tool ${tool}`],
      isNewModel && ['model', `the model changed to ${request.model}`],
      role && ['role', `the system prompt ${inWords(role)}`],
      hasMoreCalls && ['parallel-calls', 'the model could make more calls in one reply'],
      ...this.#changedSettings(request),
    ]
    return found.filter((widening) => !!widening)
  }

  /** A tool that is gone is no widening, and a new one is told as such. */
  #changedSettings({ settings = {}, tools }: ModelRequest): Widening[] {
    const keys = new Set([settings, ...this.#requests.map((other) => other.settings ?? {})].flatMap(Object.keys))
    const known = new Set(this.#requests.flatMap((other) => other.tools))
    return [...keys].flatMap((key): Widening[] => {
      const tool = [...known, ...tools].find((name) => key.startsWith(`tools.${name}.`))
      if (tool !== undefined && !(known.has(tool) && tools.includes(tool))) return []
      const cause = tool === undefined ? `setting:${key}` : `tool:${key.slice(`tools.${tool}.`.length)}`
      if (LIMIT.test(key)) {
        const isHigher = this.#requests.every(
          (other) => Number(other.settings?.[key]) < Number(settings[key] ?? Number.POSITIVE_INFINITY),
        )
        return isHigher ? [[cause, `${key} rose to ${settings[key] ?? 'no limit'}`]] : []
      }
      const difference = this.#driftOf(key, tool).differenceOf(settings[key] ?? '')
      return difference ? [[cause, `${key} ${inWords(difference)}`]] : []
    })
  }

  #driftOf(key: string, tool: string | undefined): Drift {
    const drift =
      this.#settings.get(key) ??
      new Drift(
        this.#requests
          .filter(({ tools }) => tool === undefined || tools.includes(tool))
          .map(({ settings }) => settings?.[key] ?? ''),
      )
    this.#settings.set(key, drift)
    return drift
  }
}

/** `earlier` is asked for only if the grant does not cover the effect, which is rare. */
export function wideningsOf(
  effect: ToolEffect,
  grant: Grant | undefined,
  earlier: () => readonly ToolEffect[],
): Widening[] {
  const { name } = effect.call
  const found: Widening[] = []
  if (grant && !grant.tools.some((tool) => isTool(name, tool)) && !earlier().some(({ call }) => call.name === name))
    found.push(['tool-ran', `the tool ${name} ran`])
  for (const key of ['scope', 'network'] as const) {
    if (!grant && !earlier().some((other) => other[key])) continue
    const wider = effect[key]?.find(
      (item) => !grant?.[key].includes(item) && !earlier().some((other) => other[key]?.includes(item)),
    )
    if (wider !== undefined) found.push([key, `a tool ran with the ${key} ${wider}`])
  }
  return found
}
