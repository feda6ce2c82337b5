import { randomUUID } from 'node:crypto'
import * as z from 'zod'
import type { ModelReply } from '../../../model/vocabulary.ts'
import { type Dialect, type Limits, limitsOf, requestOf, type Stream, Text } from './dialect.ts'

const Named = z.looseObject({ name: z.string() })
const Tool = z
  .looseObject({ type: z.string(), function: Named.optional(), custom: Named.optional() })
  .transform(({ function: own, custom, ...rest }) => ({ name: rest.type, ...rest, ...(own ?? custom) }))

const Choice = z.union([
  z.string(),
  z.object({ allowed_tools: z.object({ mode: z.string(), tools: z.array(Tool) }) }),
  Tool.transform((forced) => ({ forced })),
])

const Body = z.looseObject({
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
  tools: z.array(Tool).nullish(),
  tool_choice: Choice.nullish(),
  parallel_tool_calls: z.boolean().nullish(),
})

function limitsIn(choice: z.infer<typeof Choice>, isSerial: boolean): Limits {
  if (typeof choice === 'string') return limitsOf(choice, undefined, isSerial)
  if ('forced' in choice) return limitsOf('required', [choice.forced.name], true)
  const { mode, tools } = choice.allowed_tools
  return limitsOf(
    mode,
    tools.map(({ name }) => name),
    isSerial,
  )
}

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
export const chat: Dialect = (body) => {
  const { model, messages: sent, tools, tool_choice, parallel_tool_calls, ...others } = Body.parse(body)
  const messages = sent.map(({ role, content, tool_call_id, tool_calls }) => ({
    role,
    text: content,
    callId: tool_call_id ?? undefined,
    calls: tool_calls?.map(({ id, function: call }) => ({ id, name: call.name, args: call.arguments })),
  }))
  const limits = limitsIn(tool_choice ?? 'auto', parallel_tool_calls === false)
  const head = { id: `chatcmpl-${randomUUID()}`, created: 0, model }
  const chunk = { ...head, object: 'chat.completion.chunk' }
  const stream = (reply: ModelReply): Stream => ({
    events: [{ ...chunk, choices: [{ index: 0, delta: messageOf(reply), finish_reason: null }] }],
    ending: [{ ...chunk, choices: [{ index: 0, delta: {}, finish_reason: finishOf(reply) }], usage }, '[DONE]'],
  })
  return {
    request: requestOf({ model, messages, tools: tools ?? [], limits, others }),
    stream: others.stream ? stream : undefined,
    whole: (reply) => ({
      ...head,
      object: 'chat.completion',
      choices: [{ index: 0, message: messageOf(reply), finish_reason: finishOf(reply) }],
      usage,
    }),
  }
}
