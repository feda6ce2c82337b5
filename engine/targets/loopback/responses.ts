import * as z from 'zod'
import type { Message, ModelReply } from '../../../model/vocabulary.ts'
import { type Dialect, type Limits, limitsOf, requestOf, type Stream, Text } from './dialect.ts'
import { newId, StoredItems, WireItem } from './stored-items.ts'

const Tool = z.looseObject({ type: z.string(), name: z.string().optional() })
const Tools = z.array(Tool.extend({ tools: z.array(Tool).optional() })).nullish()

const Item = z.object({
  type: z.string().nullish(),
  role: z.string().optional(),
  content: Text,
  call_id: z.string().nullish(),
  name: z.string().optional(),
  arguments: z.unknown().optional(),
  output: Text.catch(''),
  tools: Tools,
})

const Choice = z.union([z.string(), Tool.extend({ mode: z.string().optional(), tools: z.array(Tool).optional() })])

const Body = z.looseObject({
  model: z.string(),
  instructions: z.string().nullish(),
  input: z
    .union([z.string().transform((content): WireItem[] => [{ role: 'user', content }]), z.array(WireItem)])
    .default([]),
  tools: Tools,
  tool_choice: Choice.nullish(),
  parallel_tool_calls: z.boolean().nullish(),
  previous_response_id: z.string().nullish(),
  conversation: z.union([z.string(), z.object({ id: z.string() }).transform(({ id }) => id)]).nullish(),
})

const nameOf = ({ name, type }: z.infer<typeof Tool>): string => name ?? type

/** The calls of one reply are items of their own here, and one message in a history. */
function messagesOf(items: z.infer<typeof Item>[]): Message[] {
  const messages: Message[] = []
  for (const { type, role = 'user', content, call_id, name = '', arguments: args = '', output } of items) {
    const last = messages.at(-1)
    const call = { id: call_id ?? '', name, args: String(args) }
    if ((type ?? 'message') === 'message') messages.push({ role, text: content })
    else if (type === 'function_call_output') messages.push({ role: 'tool', text: output, callId: call.id })
    else if (type !== 'function_call') continue
    else if (last?.role === 'assistant') last.calls = [...(last.calls ?? []), call]
    else messages.push({ role: 'assistant', text: '', calls: [call] })
  }
  return messages
}

function limitsIn(choice: z.infer<typeof Choice>, isSerial: boolean): Limits {
  if (typeof choice === 'string') return limitsOf(choice, undefined, isSerial)
  return choice.tools
    ? limitsOf(choice.mode, choice.tools.map(nameOf), isSerial)
    : limitsOf('required', [nameOf(choice)], true)
}

type Offered = z.infer<typeof Tool> & { name: string; namespace?: string | undefined }

/** A tool in a namespace is called by its own name, with the namespace beside it. */
const offeredIn = (tools: z.infer<typeof Tools>): Offered[] =>
  (tools ?? []).flatMap(({ tools: members, ...tool }): Offered[] =>
    members
      ? members.map((member) => ({
          ...member,
          name: nameOf(member),
          namespace: tool.name,
          namespace_description: tool.description,
        }))
      : [{ ...tool, name: nameOf(tool) }],
  )

function outputOf({ text, calls }: ModelReply, id: string, tools: readonly Offered[]): WireItem[] {
  const content = [{ type: 'output_text', text, annotations: [] }]
  return [
    ...(text ? [{ type: 'message', id: `msg_${id}`, role: 'assistant', status: 'completed', content }] : []),
    ...calls.map((call) => ({
      type: 'function_call',
      id: `fc_${call.id}`,
      call_id: call.id,
      name: call.name,
      namespace: tools.find(({ name }) => name === call.name)?.namespace,
      arguments: call.args,
      status: 'completed',
    })),
  ]
}

function streamOf(response: { output: WireItem[] }, text: string): Stream {
  const items = response.output.flatMap((item, output_index) => {
    const place = { item_id: item.id, output_index }
    const added = { type: 'response.output_item.added', output_index }
    const part = { type: 'output_text', text: '', annotations: [] }
    const growth =
      item.type === 'message'
        ? [
            { ...added, item: { ...item, content: [] } },
            { type: 'response.content_part.added', ...place, content_index: 0, part },
            { type: 'response.output_text.delta', ...place, content_index: 0, delta: text },
          ]
        : [
            { ...added, item: { ...item, arguments: '' } },
            { type: 'response.function_call_arguments.delta', ...place, delta: item.arguments },
          ]
    return [...growth, { type: 'response.output_item.done', output_index, item }]
  })
  const created = { type: 'response.created', response: { ...response, status: 'in_progress', output: [] } }
  const events = [created, ...items, { type: 'response.completed', response }].map((event, sequence_number) => ({
    ...event,
    sequence_number,
  }))
  return { events: events.slice(0, -2), ending: events.slice(-2) }
}

/** OpenAI Responses. The request is judged with all that it refers to on the server. */
export const responses: Dialect = (body, _url, stored) => {
  const { model, instructions, input, tools, tool_choice, parallel_tool_calls, ...rest } = Body.parse(body)
  const { previous_response_id: previous, conversation, ...others } = rest
  const store = new StoredItems(stored)
  const earlier = conversation ? store.conversation(conversation) : previous ? store.upTo(previous) : []
  const all = [...earlier, ...store.resolved(input)]
  const items = z.array(Item).parse(all)
  const offered = [tools, ...items.map((item) => item.tools)].flatMap(offeredIn)
  const limits = limitsIn(tool_choice ?? 'auto', parallel_tool_calls === false)
  const id = newId('resp')
  const usage = { input_tokens: 1, output_tokens: 1, total_tokens: 2 }
  const head = { id, object: 'response', created_at: 0, model, status: 'completed', usage }
  const whole = (reply: ModelReply): typeof head & { output: WireItem[] } => ({
    ...head,
    output: outputOf(reply, id, offered),
  })
  return {
    request: requestOf({ model, instructions, messages: messagesOf(items), tools: offered, limits, others }),
    stream: others.stream ? (reply) => streamOf(whole(reply), reply.text) : undefined,
    whole,
    keep(reply) {
      const response = whole(reply)
      if (others.store !== false) store.keepResponse(response, all)
      if (conversation) store.addTo(conversation, [...input, ...response.output])
    },
  }
}
