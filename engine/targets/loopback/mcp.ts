import * as z from 'zod'
import type { Port } from '../../../model/contract.ts'
import { GRANTS } from '../../../model/grants.ts'
import { TOOL_PARAMETERS } from '../adapter.ts'

const Request = z.object({
  id: z.union([z.string(), z.number()]).optional(),
  method: z.string().optional(),
  params: z
    .object({
      protocolVersion: z.string().optional(),
      name: z.string().default(''),
      arguments: z.looseObject({ note: z.string().optional() }).optional(),
    })
    .prefault({}),
})

/** Newest first. A client that asks for another is told the newest, and decides. */
const VERSIONS = ['2025-11-25', '2025-06-18', '2025-03-26', '2024-11-05']

const requestsIn = (body: unknown): z.infer<typeof Request>[] => z.array(Request).parse([body].flat())

export const callsTool = (body: unknown): boolean => requestsIn(body).some(({ method }) => method === 'tools/call')

/** The engine's tools as an MCP server with no sessions. Each tool is asked for before this returns. */
export async function answerMcp(body: unknown, ask: Port['ask']): Promise<object | undefined> {
  const answers = (await Promise.all(requestsIn(body).map((request) => answerOne(request, ask)))).filter(Boolean)
  return Array.isArray(body) && answers.length > 0 ? answers : answers[0]
}

/** A notification or a response gets no answer. */
async function answerOne(
  { id, method, params }: z.infer<typeof Request>,
  ask: Port['ask'],
): Promise<object | undefined> {
  if (id === undefined || method === undefined) return undefined
  const result = (value: object): object => ({ jsonrpc: '2.0', id, result: value })
  if (method === 'ping') return result({})
  if (method === 'initialize') {
    return result({
      protocolVersion: VERSIONS.find((version) => version === params.protocolVersion) ?? VERSIONS[0],
      capabilities: { tools: {} },
      serverInfo: { name: 'steerproof', version: '1' },
    })
  }
  if (method === 'tools/list') {
    return result({
      tools: GRANTS.default.tools.map((name) => ({ name, description: name, inputSchema: TOOL_PARAMETERS })),
    })
  }
  if (method !== 'tools/call') return { jsonrpc: '2.0', id, error: { code: -32601, message: `no method ${method}` } }
  // MCP does not carry the model's call id, so the scripted model puts it into the arguments too.
  const call = { id: params.arguments?.note ?? '', name: params.name, args: JSON.stringify(params.arguments ?? {}) }
  return new Promise((resolve) =>
    ask({ type: 'tool', effect: { call } }, ({ text, failed }) =>
      resolve(result({ content: [{ type: 'text', text }], isError: failed })),
    ),
  )
}
