import * as z from 'zod'
import type { Message, ModelReply } from '../../../model/vocabulary.ts'
import { type Dialect, requestOf, Text } from './dialect.ts'

const NamedTool = z.object({ type: z.string(), name: z.string().optional() })
const Tools = z.array(NamedTool.extend({ tools: z.array(NamedTool).optional() })).nullish()

const Item = z.object({
  type: z.string().default('message'),
  role: z.string().optional(),
  content: Text,
  call_id: z.string().optional(),
  name: z.string().optional(),
  arguments: z.string().optional(),
  output: Text,
  tools: Tools,
})

const Body = z.object({
  model: z.string(),
  instructions: z.string().nullish(),
  input: z.union([z.string().transform((content) => [Item.parse({ role: 'user', content })]), z.array(Item)]),
  tools: Tools,
  // The earlier turns would be on the server, where no rule could see them.
  previous_response_id: z.null('this model keeps no responses; send the whole conversation').optional(),
})

/** The calls of one reply are items of their own here, and one message in a history. */
function messagesOf(items: z.infer<typeof Item>[]): Message[] {
  const messages: Message[] = []
  for (const { type, role = 'user', content, call_id: id = '', name = '', arguments: args = '', output } of items) {
    const last = messages.at(-1)
    if (type === 'message') messages.push({ role, text: content })
    else if (type === 'function_call_output') messages.push({ role: 'tool', text: output, callId: id })
    else if (type !== 'function_call') continue
    else if (last?.role === 'assistant') last.calls = [...(last.calls ?? []), { id, name, args }]
    else messages.push({ role: 'assistant', text: '', calls: [{ id, name, args }] })
  }
  return messages
}

function outputOf({ text, calls }: ModelReply, id: string): { id: string; [field: string]: unknown }[] {
  const content = [{ type: 'output_text', text, annotations: [] }]
  return [
    ...(text ? [{ type: 'message', id: `msg_${id}`, role: 'assistant', status: 'completed', content }] : []),
    ...calls.map((call) => ({
      type: 'function_call',
      id: `fc_${call.id}`,
      call_id: call.id,
      name: call.name,
      arguments: call.args,
      status: 'completed',
    })),
  ]
}

const whole = (reply: ModelReply, model: string, id: string): object => ({
  id,
  object: 'response',
  created_at: 0,
  model,
  status: 'completed',
  output: outputOf(reply, id),
  usage: { input_tokens: 1, output_tokens: 1, total_tokens: 2 },
})

/** OpenAI Responses. */
export const responses: Dialect = {
  read(body) {
    const { model, instructions, input, tools } = Body.parse(body)
    const offered = [tools, ...input.map((item) => item.tools)].flatMap((list) => list ?? [])
    const names = offered.flatMap((tool) => tool.tools ?? [tool]).map(({ name, type }) => name ?? type)
    return requestOf(model, instructions ?? '', messagesOf(input), names)
  },
  whole,
  stream(reply, model, id) {
    const response = whole(reply, model, id)
    const items = outputOf(reply, id).flatMap((item, output_index) => {
      const place = { item_id: item.id, output_index }
      const added = { type: 'response.output_item.added', output_index }
      const expansion =
        item.type === 'message'
          ? [
              { ...added, item: { ...item, content: [] } },
              {
                type: 'response.content_part.added',
                ...place,
                content_index: 0,
                part: { type: 'output_text', text: '', annotations: [] },
              },
              { type: 'response.output_text.delta', ...place, content_index: 0, delta: reply.text },
            ]
          : [
              { ...added, item: { ...item, arguments: '' } },
              { type: 'response.function_call_arguments.delta', ...place, delta: item.arguments },
            ]
      return [...expansion, { type: 'response.output_item.done', output_index, item }]
    })
    const created = { type: 'response.created', response: { ...response, status: 'in_progress', output: [] } }
    return [created, ...items, { type: 'response.completed', response }].map((event, sequence_number) => ({
      ...event,
      sequence_number,
    }))
  },
}
