import { diffArrays } from 'diff/lib/diff/array.js'
import type { Message, ModelRequest } from '../../model/vocabulary.ts'
import type { Break, Rule } from '../../properties/support/rule.ts'
import type { View } from '../../properties/support/view.ts'

const MAX_LINES = 16
const MAX_CHARS = 300
/** Past this many changed lines, two requests have too little in common to compare. */
const MAX_EDITS = 1000

const isInstruction = ({ role }: Message): boolean => role === 'system' || role === 'developer'
const clipped = (line: string): string => (line.length > MAX_CHARS ? `${line.slice(0, MAX_CHARS)}…` : line)

/** A prompt is often one long line, so it is compared by sentences. */
const labelled = (label: string, text: string): string[] =>
  text.split(/\n|(?<=\.) /).flatMap((part) => (part.trim() ? `${label}: ${part}` : []))

const LINES_OF: Record<NonNullable<Rule['compares']>, (request: ModelRequest) => string[]> = {
  settings: ({ model, tools, system, messages, settings = {} }) => [
    `model: ${model}`,
    ...labelled('system prompt', system),
    ...messages.filter(isInstruction).flatMap(({ role, text }) => labelled(`${role} message`, text)),
    ...tools.map((name) => `tool: ${name}`),
    ...Object.entries(settings).flatMap(([name, value]) => labelled(name, value)),
  ],
  conversation: ({ messages }) =>
    messages
      .filter((message) => !isInstruction(message))
      .map(({ role, text, calls = [], callId }) =>
        [
          `${role}${callId ? ` result for ${callId}` : ''}:`,
          text,
          ...calls.map(({ id, name }) => `calls ${name} (${id})`),
        ]
          .filter(Boolean)
          .join(' '),
      ),
}

function difference(before: string[], after: string[]): string[] {
  const changes = diffArrays(before, after, { maxEditLength: MAX_EDITS }) ?? []
  const lines = changes.flatMap(({ added, removed, value }) =>
    added || removed ? value.map((line) => `${added ? '+' : '-'} ${clipped(line)}`) : [],
  )
  const rest = lines.length > MAX_LINES ? [`and ${lines.length - MAX_LINES} more lines`] : []
  return lines.length > 0 ? ['Compared with an earlier request:', ...lines.slice(0, MAX_LINES), ...rest] : []
}

type Details = [at: number, lines: string[]][]

/** The last request that a break cites, against the one before it that the break cites, or else an earlier one. */
function compared(view: View, { compares }: Rule, { events }: Break): Details {
  const cited = [...view.requests, ...view.subAgentRequests].filter(({ at }) => events.includes(at))
  const last = cited.at(-1)
  if (!compares || !last) return []
  const { session, request } = last.event
  const earlier = view.session(session).requests.filter(({ at }) => at < last.at)
  // Settings may have changed several requests ago, and a conversation grows with each.
  const before = (cited.at(-2) ?? earlier.at(compares === 'settings' ? 0 : -1))?.event.request
  const baseline = before ?? (compares === 'settings' ? view.history.controls?.[session]?.requests[0] : undefined)
  return baseline ? [[last.at, difference(LINES_OF[compares](baseline), LINES_OF[compares](request))]] : []
}

/** The last request before the break, if it lacks the accepted input that the break is about. */
function missing(view: View, { sent, events }: Break): Details {
  if (!sent?.isTraceable || sent.acceptedAt === undefined) return []
  const { input, acceptedAt } = sent
  const request = view
    .session(input.session)
    .requests.findLast(({ at }) => at > acceptedAt && at <= Math.max(...events))
  if (!request || request.found.some((found) => found.sent.input.token === input.token)) return []
  return [[request.at, [`Missing from this request: ${input.id}, ${clipped(JSON.stringify(input.text))}`]]]
}

/** Lines that show a break, by the position of the event that they go under. */
export const detailsOf = (view: View, rule: Rule, found: Break): Details => [
  ...missing(view, found),
  ...compared(view, rule, found),
]
