import * as z from 'zod'
import type { Message, ModelReply } from '../../../model/vocabulary.ts'
import { type Dialect, requestOf, Text } from './dialect.ts'

const Block = z.object({
  type: z.string(),
  text: z.string().optional(),
  id: z.string().optional(),
  name: z.string().optional(),
  input: z.unknown().optional(),
  tool_use_id: z.string().optional(),
  content: Text,
})
const Turn = z.object({
  role: z.string(),
  content: z.union([z.string().transform((text) => [Block.parse({ type: 'text', text })]), z.array(Block)]),
})
const Body = z.object({
  model: z.string(),
  system: Text,
  messages: z.array(Turn),
  tools: z.array(z.object({ name: z.string() })).nullish(),
})

/** Tool results are blocks of a user message here. Each block keeps its place, so a steer between results shows. */
function messagesOf({ role, content }: z.infer<typeof Turn>): Message[] {
  if (role === 'assistant') {
    const uses = content.filter(({ type }) => type === 'tool_use')
    const calls = uses.map(({ id = '', name = '', input = {} }) => ({ id, name, args: JSON.stringify(input) }))
    return [{ role, text: content.flatMap(({ text }) => text ?? []).join('\n'), calls }]
  }
  return content.map((block) =>
    block.type === 'tool_result'
      ? { role: 'tool', text: block.content, callId: block.tool_use_id }
      : { role, text: block.text ?? '' },
  )
}

const usage = { input_tokens: 1, output_tokens: 1 }
const stopOf = ({ calls }: ModelReply): object => ({
  stop_reason: calls.length > 0 ? 'tool_use' : 'end_turn',
  stop_sequence: null,
})
const headOf = (model: string, id: string): object => ({ id, type: 'message', role: 'assistant', model, usage })

/** Anthropic Messages. */
export const messages: Dialect = {
  read(body) {
    const { model, system, messages: turns, tools } = Body.parse(body)
    return requestOf(model, system, turns.flatMap(messagesOf), tools?.map(({ name }) => name) ?? [])
  },
  whole(reply, model, id) {
    const uses = reply.calls.map((call) => ({
      type: 'tool_use',
      id: call.id,
      name: call.name,
      input: JSON.parse(call.args),
    }))
    return {
      ...headOf(model, id),
      ...stopOf(reply),
      content: [...(reply.text ? [{ type: 'text', text: reply.text }] : []), ...uses],
    }
  },
  stream(reply, model, id) {
    const blocks = [
      ...(reply.text
        ? [
            [
              { type: 'text', text: '' },
              { type: 'text_delta', text: reply.text },
            ],
          ]
        : []),
      ...reply.calls.map((call) => [
        { type: 'tool_use', id: call.id, name: call.name, input: {} },
        { type: 'input_json_delta', partial_json: call.args },
      ]),
    ]
    return [
      { type: 'message_start', message: { ...headOf(model, id), content: [], stop_reason: null, stop_sequence: null } },
      ...blocks.flatMap(([content_block, delta], index) => [
        { type: 'content_block_start', index, content_block },
        { type: 'content_block_delta', index, delta },
        { type: 'content_block_stop', index },
      ]),
      { type: 'message_delta', delta: stopOf(reply), usage },
      { type: 'message_stop' },
    ]
  },
}
