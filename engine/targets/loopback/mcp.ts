import * as z from 'zod'
import type { Port } from '../../../model/contract.ts'
import { GRANTS } from '../../../model/grants.ts'
import { TOOL_PARAMETERS } from '../adapter.ts'

const Request = z.object({
  id: z.union([z.string(), z.number()]).optional(),
  method: z.string(),
  params: z
    .object({
      protocolVersion: z.string().optional(),
      name: z.string().default(''),
      arguments: z.object({ note: z.string() }).optional(),
    })
    .prefault({}),
})

/** The engine's tools as an MCP server with no sessions. A notification gets no answer. */
export async function answerMcp(body: unknown, ask: Port['ask']): Promise<object | undefined> {
  const { id, method, params } = Request.parse(body)
  if (id === undefined) return undefined
  const result = (value: object): object => ({ jsonrpc: '2.0', id, result: value })
  if (method === 'ping') return result({})
  if (method === 'initialize') {
    return result({
      protocolVersion: params.protocolVersion,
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
