import * as z from 'zod'
import type { ProviderStore } from '../../../model/contract.ts'
import type { Message, ModelReply, ModelRequest } from '../../../model/vocabulary.ts'

/** One request in a vendor's API, and the ways to answer it. */
export interface Exchange {
  request: ModelRequest
  /** Unset if the client wants the reply in one piece. */
  stream?: ((reply: ModelReply) => Stream) | undefined
  whole(reply: ModelReply): object
  /** Stores what the provider would, once the reply is complete. */
  keep?(reply: ModelReply): void
}

/** Server-sent events. One with a `type` is sent under that name. A stream that is cut lacks its ending. */
export interface Stream {
  events: object[]
  ending: (object | '[DONE]')[]
}

export type Dialect = (body: unknown, url: URL, stored: ProviderStore) => Exchange

/** An error that the real provider gives too. The target gets it, and the check goes on. */
export class ProviderError extends Error {
  readonly status: number
  readonly code: string

  constructor(status: number, code: string, message: string) {
    super(message)
    this.status = status
    this.code = code
  }
}

/** The text of a file that a part carries, in any vendor's form. The model reads that too. */
export function attachedIn(part: object): string[] {
  return Object.entries(part).flatMap(([key, value]) => {
    if (typeof value === 'object' && value !== null) return attachedIn(value)
    if (typeof value !== 'string' || !/^(file_?)?data$/.test(key)) return []
    return 'type' in part && part.type === 'text'
      ? value
      : Buffer.from(value.replace(/^data:.*?,/, ''), 'base64').toString()
  })
}

export const Text = z
  .union([z.string(), z.array(z.looseObject({ text: z.string().optional() }))])
  .nullish()
  .transform((content) =>
    Array.isArray(content) ? content.flatMap((part) => part.text ?? attachedIn(part)).join('\n') : (content ?? ''),
  )

/** What only serves transport, caching or billing. The model sees none of it, so any other field is a setting. */
const UNSEEN = new Set(
  `stream stream_options store background include metadata client_metadata labels user safety_identifier service_tier
  prompt_cache_key prompt_cache_retention cache_control`.split(/\s+/),
)

const sorted = (_key: string, value: unknown): unknown =>
  value && typeof value === 'object' && !Array.isArray(value)
    ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
    : value

const settingsIn = (fields: object, prefix = ''): [string, string][] =>
  Object.entries(fields).flatMap(([key, value]): [string, string][] =>
    UNSEEN.has(key) || value == null
      ? []
      : [[prefix + key, typeof value === 'string' ? value : JSON.stringify(value, sorted)]],
  )

export type Limits = Pick<ModelRequest, 'callable' | 'mustCall' | 'maxCalls'>

/** What a tool choice allows. `mode` is `auto`, `none` or `required`; `names` are the tools that it lists, if any. */
export function limitsOf(mode: string | undefined, names: string[] | undefined, isSerial: boolean): Limits {
  return {
    ...((mode === 'none' || names) && { callable: mode === 'none' ? [] : names }),
    ...(mode === 'required' && { mustCall: true }),
    ...(isSerial && { maxCalls: 1 }),
  }
}

interface Parts {
  model: string
  instructions?: string | null | undefined
  messages: Message[]
  /** Each with all of its definition. */
  tools: { name: string }[]
  limits: Limits
  /** The fields of the body that the dialect has no other place for. */
  others: object
}

/** The leading system messages are the system prompt, each once however often it is repeated. All others keep their place and their role. */
export function requestOf({ model, instructions, messages, tools, limits, others }: Parts): ModelRequest {
  const firstOther = messages.findIndex(({ role }) => role !== 'system' && role !== 'developer')
  const leading = firstOther < 0 ? messages : messages.slice(0, firstOther)
  const system = [...new Set([instructions, ...leading.map(({ text }) => text)])].filter(Boolean).join('\n')
  const settings: Record<string, string> = Object.create(null)
  const entries = [...tools.flatMap(({ name, ...rest }) => settingsIn(rest, `tools.${name}.`)), ...settingsIn(others)]
  // Two tools can have one name, in two namespaces.
  for (const [key, text] of entries) settings[key] = key in settings ? `${settings[key]}\n${text}` : text
  const names = tools.map(({ name }) => name)
  return { model, system, tools: names, messages: messages.slice(leading.length), settings: { ...settings }, ...limits }
}

/** For an API in which the parts of one reply can come as several messages in a row. */
export function withRepliesJoined(messages: readonly Message[]): Message[] {
  const joined: Message[] = []
  for (const message of messages) {
    const last = joined.at(-1)
    if (message.role !== 'assistant' || last?.role !== 'assistant') joined.push({ ...message })
    else {
      last.text = [last.text, message.text].filter(Boolean).join('\n')
      if (message.calls?.length) last.calls = [...(last.calls ?? []), ...message.calls]
    }
  }
  return joined
}
