import * as z from 'zod'
import type { Message, ModelReply, ToolCall } from '../../../model/vocabulary.ts'
import { attachedIn, type Dialect, limitsOf, requestOf, withRepliesJoined } from './dialect.ts'

const camelCase = (key: string): string => key.replace(/_(\w)/g, (_, letter: string) => letter.toUpperCase())

/** The API takes each field under its name in snake case too, and one item in the place of a list. */
const fields = <S extends z.ZodRawShape>(shape: S) =>
  z
    .record(z.string(), z.unknown())
    .transform((value) => Object.fromEntries(Object.entries(value).map(([key, each]) => [camelCase(key), each])))
    .pipe(z.looseObject(shape))
const list = <T extends z.ZodType>(item: T) => z.preprocess((value) => [value ?? []].flat(), z.array(item))

const called = { id: z.string().nullish(), name: z.string() }
const Part = fields({
  text: z.string().nullish(),
  functionCall: z.object({ ...called, args: z.looseObject({}).nullish() }).nullish(),
  functionResponse: z.object({ ...called, response: z.unknown().optional() }).nullish(),
})
const Content = z.object({ role: z.string().nullish(), parts: list(Part) })
const Calling = fields({ mode: z.string().optional(), allowedFunctionNames: z.array(z.string()).optional() })
const Body = fields({
  contents: list(Content),
  systemInstruction: Content.nullish(),
  tools: list(fields({ functionDeclarations: list(z.looseObject({ name: z.string() })) })),
  toolConfig: fields({ functionCallingConfig: Calling.optional() }).nullish(),
})

const textIn = ({ parts }: z.infer<typeof Content>): string => parts.flatMap(({ text }) => text ?? []).join('\n')

/** Ids are optional here. A call then has the one in its arguments, and a result is for the first open call of its tool. */
function messagesOf(contents: z.infer<typeof Content>[]): Message[] {
  const open: ToolCall[] = []
  return contents.flatMap((content): Message[] => {
    if (content.role === 'model') {
      const calls = content.parts.flatMap(({ functionCall: call }) =>
        call
          ? [{ id: call.id ?? String(call.args?.note), name: call.name, args: JSON.stringify(call.args ?? {}) }]
          : [],
      )
      open.push(...calls)
      return [{ role: 'assistant', text: textIn(content), calls }]
    }
    return content.parts.map(({ text, functionResponse: result, ...rest }) => {
      if (!result) return { role: content.role ?? 'user', text: text ?? attachedIn(rest).join('\n') }
      const byId = open.findIndex(({ id }) => id === result.id)
      const at = byId < 0 ? open.findIndex(({ name }) => name === result.name) : byId
      const callId = at < 0 ? (result.id ?? result.name) : open.splice(at, 1)[0]?.id
      return { role: 'tool', text: JSON.stringify(result.response ?? {}), callId }
    })
  })
}

function chunkOf({ text, calls }: ModelReply, modelVersion: string, isWhole: boolean): object {
  const parts = [
    ...(text ? [{ text }] : []),
    ...calls.map(({ id, name, args }) => ({ functionCall: { id, name, args: JSON.parse(args) } })),
  ]
  return {
    candidates: [{ index: 0, content: { role: 'model', parts }, ...(isWhole && { finishReason: 'STOP' }) }],
    usageMetadata: { promptTokenCount: 1, candidatesTokenCount: 1, totalTokenCount: 2 },
    modelVersion,
  }
}

/** Google's `generateContent`, which names its model in the path. */
export const gemini: Dialect = (body, { pathname, searchParams }) => {
  const { contents, systemInstruction, tools, toolConfig, ...others } = Body.parse(body)
  const model = decodeURIComponent(/([^/]+):\w+$/.exec(pathname)?.[1] ?? '')
  const { functionCallingConfig: calling, ...restOfConfig } = toolConfig ?? {}
  const mode = calling?.mode?.toLowerCase()
  const isStreamed = pathname.endsWith(':streamGenerateContent')
  const offered = tools.flatMap(({ functionDeclarations, ...builtIn }) => [
    ...functionDeclarations,
    ...Object.entries(builtIn).flatMap(([name, settings]) => (settings ? [{ name, settings }] : [])),
  ])
  const names = calling?.allowedFunctionNames
  return {
    request: requestOf({
      model,
      instructions: systemInstruction && textIn(systemInstruction),
      messages: withRepliesJoined(messagesOf(contents)),
      tools: offered,
      limits: limitsOf(mode === 'any' ? 'required' : mode, names?.length ? names : undefined, false),
      others: { ...others, ...restOfConfig },
    }),
    stream:
      isStreamed && searchParams.get('alt') === 'sse'
        ? (reply) => ({ events: [chunkOf(reply, model, reply.error === undefined)], ending: [] })
        : undefined,
    whole: (reply) => (isStreamed ? [chunkOf(reply, model, true)] : chunkOf(reply, model, true)),
  }
}
