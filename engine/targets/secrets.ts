import { GRANTS, WIDER } from '../../model/grants.ts'

export type Mask = (text: string) => string

/** A shorter value is masked only where it is a whole word. */
const SHORT = 4

const literal = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')

/** The engine's own words, by which it knows its inputs, calls and grants again. None of them can give a secret away. */
const OWN_WORDS = [
  '\\[\\[[\\w.:~-]+\\]\\]',
  '\\{\\{[\\w.:~-]+\\}\\}',
  'call_\\d+_\\d+_\\d+',
  '"note"',
  ...[GRANTS.default, GRANTS.narrow, WIDER].flatMap(({ role, model, scope }) => [role, model, ...scope]).map(literal),
].join('|')

/** Alone, and as the part that is the same whatever comes before and after it, as in a header for Basic authentication. */
function inBase64(value: string, offset: number): string[] {
  const bytes = Buffer.from(' '.repeat(offset) + value)
  const text = bytes.toString('base64').replace(/=+$/, '')
  return [...(offset === 0 ? [text] : []), text.slice(Math.ceil((offset * 4) / 3), Math.floor((bytes.length * 4) / 3))]
}

/** The value as programs print it: whole, by its lines, quoted as JSON, in a URL and in base64. */
function formsOf(value: string): string[] {
  const encoded = [JSON.stringify(value).slice(1, -1), encodeURIComponent(value)]
  const base64 = value.length < SHORT ? [] : [0, 1, 2].flatMap((offset) => inBase64(value, offset))
  return [value, ...value.split(/\r?\n/).map((line) => line.trim()), ...encoded, ...base64].filter(Boolean)
}

/** Puts `$NAME` in the place of each variable's value. Two secrets stay apart, so no rule misses a change. */
export function maskFor(env: Readonly<Record<string, string>>): Mask {
  const names = new Map(
    Object.entries(env).flatMap(([name, value]) => formsOf(value).map((form) => [form, name] as const)),
  )
  if (names.size === 0) return (text) => text
  const forms = [...names.keys()].sort((a, b) => b.length - a.length)
  const secrets = forms.map((form) => (form.length < SHORT ? `(?<!\\w)${literal(form)}(?!\\w)` : literal(form)))
  const masks = Object.keys(env).map((name) => literal(`$${name}`))
  const pattern = new RegExp(`${OWN_WORDS}|${masks.join('|')}|(${secrets.join('|')})`, 'g')
  return (text) => text.replace(pattern, (match, secret?: string) => (secret ? `$${names.get(secret)}` : match))
}

/** The fields that hold the protocol's own names and ids. */
const IDENTIFIERS = new Set(
  `type status kind role outcome by rule traits call session id inputId turn callId token sender target interrupts
  name tools needsApproval decision callable scope network action covers updates`.split(/\s+/),
)

/** A protocol line with all of its free text masked. */
export function maskedIn<T>(value: T, mask: Mask): T {
  if (typeof value === 'string') return mask(value) as T
  if (Array.isArray(value)) return value.map((item) => maskedIn(item, mask)) as T
  if (typeof value !== 'object' || value === null) return value
  const isKept = (key: string, field: unknown): boolean =>
    IDENTIFIERS.has(key) && !(key === 'call' && typeof field === 'object')
  return Object.fromEntries(
    Object.entries(value).map(([key, field]) => [key, isKept(key, field) ? field : maskedIn(field, mask)]),
  ) as T
}
