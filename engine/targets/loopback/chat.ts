import * as z from 'zod'
import type { ModelReply } from '../../../model/vocabulary.ts'
import { type Dialect, requestOf, Text } from './dialect.ts'

const Body = z.object({
  model: z.string(),
  messages: z.array(
    z.object({
      role: z.string(),
      content: Text,
      tool_call_id: z.string().nullish(),
      tool_calls: z
        .array(z.object({ id: z.string(), function: z.object({ name: z.string(), arguments: z.string() }) }))
        .nullish(),
    }),
  ),
  tools: z.array(z.object({ type: z.string(), function: z.object({ name: z.string() }).optional() })).nullish(),
})

const usage = { prompt_tokens: 1, completion_tokens: 1, total_tokens: 2 }
const finishOf = ({ calls }: ModelReply): string => (calls.length > 0 ? 'tool_calls' : 'stop')

function messageOf({ text, calls }: ModelReply): object {
  const tool_calls = calls.map(({ id, name, args }, index) => ({
    index,
    id,
    type: 'function',
    function: { name, arguments: args },
  }))
  return { role: 'assistant', content: text || null, ...(calls.length > 0 && { tool_calls }) }
}

/** OpenAI chat completions. */
export const chat: Dialect = {
  read(body) {
    const { model, messages, tools } = Body.parse(body)
    const all = messages.map(({ role, content, tool_call_id, tool_calls }) => ({
      role,
      text: content,
      callId: tool_call_id ?? undefined,
      calls: tool_calls?.map(({ id, function: call }) => ({ id, name: call.name, args: call.arguments })),
    }))
    return requestOf(model, '', all, tools?.map((tool) => tool.function?.name ?? tool.type) ?? [])
  },
  whole: (reply, model, id) => ({
    id,
    object: 'chat.completion',
    created: 0,
    model,
    choices: [{ index: 0, message: messageOf(reply), finish_reason: finishOf(reply) }],
    usage,
  }),
  stream(reply, model, id) {
    const chunk = { id, object: 'chat.completion.chunk', created: 0, model }
    return [
      { ...chunk, choices: [{ index: 0, delta: messageOf(reply), finish_reason: null }] },
      { ...chunk, choices: [{ index: 0, delta: {}, finish_reason: finishOf(reply) }], usage },
      '[DONE]',
    ]
  },
}
