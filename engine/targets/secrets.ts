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

/** The value whole, by its lines, and in base64. */
function formsOf(value: string): string[] {
  const base64 = value.length < SHORT ? [] : [0, 1, 2].flatMap((offset) => inBase64(value, offset))
  return [...new Set([value, ...value.split(/\r?\n/).map((line) => line.trim()), ...base64])].filter(Boolean)
}

/** One character as it is, or as a URL, a quoted string or a page has it. No text fits two ways, so a miss is quick. */
function anyEscapeOf(sign: string): string {
  const bytes = Buffer.byteLength(sign)
  const ways = [
    `(?:(?:%|\\\\{1,4}x)[\\da-fA-F]{2}){${bytes}}`,
    `(?:\\\\{1,4}u[\\da-fA-F]{4}){${sign.length}}`,
    '&#?\\w{1,7};',
    `\\\\{0,3}${literal(sign)}`,
    ...(/\s/.test(sign) ? ['\\+|\\\\{1,4}[nrt]'] : []),
  ]
  return `(?:${ways.join('|')})`
}

/** Matches the form, with any of its signs escaped. */
const patternOf = (form: string): string =>
  form.length < SHORT ? `(?<!\\w)${literal(form)}(?!\\w)` : form.replace(/[^a-zA-Z\d]/gu, anyEscapeOf)

/** Puts `$NAME` in the place of each variable's value. Two secrets stay apart, so no rule misses a change. */
export function maskFor(env: Readonly<Record<string, string>>): Mask {
  const forms = Object.entries(env)
    .flatMap(([name, value]) => formsOf(value).map((form) => ({ form, name })))
    .sort((a, b) => b.form.length - a.form.length)
  if (forms.length === 0) return (text) => text
  const masks = Object.keys(env).map((name) => literal(`$${name}`))
  const pattern = new RegExp([OWN_WORDS, ...masks, ...forms.map(({ form }) => `(${patternOf(form)})`)].join('|'), 'g')
  return (text) =>
    text.replace(pattern, (match, ...groups: unknown[]) => {
      const found = forms.find((_, at) => groups[at] !== undefined)
      return found ? `$${found.name}` : match
    })
}

export type MaskBytes = (bytes: Buffer) => Buffer

/** A store may split a value between two pages, and a torn write ends in its middle. So it is looked for in pieces that overlap. */
const PIECE_BYTES = 8

function piecesOf(form: string): Buffer[] {
  const bytes = Buffer.from(form)
  const step = PIECE_BYTES / 2
  const count = Math.max(1, Math.ceil(bytes.length / step) - 1)
  return Array.from({ length: count }, (_, at) => bytes.subarray(0, PIECE_BYTES + at * step).subarray(-PIECE_BYTES))
}

/** Puts stars in the place of each value, so that a file keeps its size and its offsets. */
export function maskBytesFor(env: Readonly<Record<string, string>>): MaskBytes {
  const forms = Object.values(env)
    .flatMap(formsOf)
    .filter(({ length }) => length >= SHORT)
  if (forms.length === 0) return (bytes) => bytes
  const [pattern, pieces] = [new RegExp(forms.map(patternOf).join('|'), 'g'), forms.flatMap(piecesOf)]
  return (bytes) => {
    const masked = Buffer.from(
      bytes.toString('latin1').replace(pattern, (match) => '*'.repeat(match.length)),
      'latin1',
    )
    for (const piece of pieces)
      for (let at = bytes.indexOf(piece); at >= 0; at = bytes.indexOf(piece, at + 1))
        masked.fill('*', at, at + piece.length)
    return masked
  }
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
