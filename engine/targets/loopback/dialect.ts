import * as z from 'zod'
import type { Message, ModelReply, ModelRequest } from '../../../model/vocabulary.ts'

/** One vendor's API: how its requests are read, and how a reply is written in it. */
export interface Dialect {
  read(body: unknown): ModelRequest
  whole(reply: ModelReply, model: string, id: string): object
  /** The server-sent events of a streamed reply. One with a `type` is sent under that name. */
  stream(reply: ModelReply, model: string, id: string): (object | '[DONE]')[]
}

export const Text = z
  .union([z.string(), z.array(z.looseObject({ text: z.string().optional() }))])
  .nullish()
  .transform((content) =>
    Array.isArray(content) ? content.flatMap(({ text }) => text ?? []).join('\n') : (content ?? ''),
  )

/** The leading system messages are the system prompt, each once however often it is repeated. All others keep their place and their role. */
export function requestOf(model: string, instructions: string, all: Message[], tools: string[]): ModelRequest {
  const firstOther = all.findIndex(({ role }) => role !== 'system' && role !== 'developer')
  const leading = firstOther < 0 ? all : all.slice(0, firstOther)
  const system = [...new Set([instructions, ...leading.map(({ text }) => text)])].filter(Boolean).join('\n')
  return { model, system, tools, messages: all.slice(leading.length) }
}
