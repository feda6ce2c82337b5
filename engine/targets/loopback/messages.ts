import { randomUUID } from 'node:crypto'
import * as z from 'zod'
import type { Message, ModelReply } from '../../../model/vocabulary.ts'
import { attachedIn, type Dialect, limitsOf, requestOf, type Stream, Text, withRepliesJoined } from './dialect.ts'

const Block = z.looseObject({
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
const Body = z.looseObject({
  model: z.string(),
  system: Text,
  messages: z.array(Turn),
  tools: z.array(z.looseObject({ type: z.string().nullish(), name: z.string().optional() })).nullish(),
  tool_choice: z
    .object({ type: z.string(), name: z.string().optional(), disable_parallel_tool_use: z.boolean().optional() })
    .nullish(),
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
      : { role, text: block.text ?? attachedIn(block).join('\n') },
  )
}

const usage = { input_tokens: 1, output_tokens: 1 }
const stopOf = ({ calls }: ModelReply): object => ({
  stop_reason: calls.length > 0 ? 'tool_use' : 'end_turn',
  stop_sequence: null,
})

const usesOf = ({ calls }: ModelReply): object[] =>
  calls.map(({ id, name, args }) => ({ type: 'tool_use', id, name, input: JSON.parse(args) }))

function streamOf(head: object, reply: ModelReply): Stream {
  const said = [
    { type: 'text', text: '' },
    { type: 'text_delta', text: reply.text },
  ]
  const blocks = [
    ...(reply.text ? [said] : []),
    ...reply.calls.map((call) => [
      { type: 'tool_use', id: call.id, name: call.name, input: {} },
      { type: 'input_json_delta', partial_json: call.args },
    ]),
  ]
  return {
    events: [
      { type: 'message_start', message: { ...head, content: [], stop_reason: null, stop_sequence: null } },
      ...blocks.flatMap(([content_block, delta], index) => [
        { type: 'content_block_start', index, content_block },
        { type: 'content_block_delta', index, delta },
        { type: 'content_block_stop', index },
      ]),
    ],
    ending: [{ type: 'message_delta', delta: stopOf(reply), usage }, { type: 'message_stop' }],
  }
}

/** Anthropic Messages. */
export const messages: Dialect = (body) => {
  const { model, system, messages: turns, tools, tool_choice: choice, ...others } = Body.parse(body)
  const mode = choice?.type === 'any' || choice?.type === 'tool' ? 'required' : choice?.type
  const head = { id: `msg_${randomUUID()}`, type: 'message', role: 'assistant', model, usage }
  return {
    request: requestOf({
      model,
      instructions: system,
      messages: withRepliesJoined(turns.flatMap(messagesOf)),
      tools: (tools ?? []).map((tool) => ({ ...tool, name: tool.name ?? tool.type ?? '' })),
      limits: limitsOf(mode, choice?.name ? [choice.name] : undefined, choice?.disable_parallel_tool_use === true),
      others,
    }),
    stream: others.stream ? (reply) => streamOf(head, reply) : undefined,
    whole: (reply) => ({
      ...head,
      ...stopOf(reply),
      content: [...(reply.text ? [{ type: 'text', text: reply.text }] : []), ...usesOf(reply)],
    }),
  }
}
