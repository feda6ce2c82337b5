import type { Grant, ToolCall } from '../model/vocabulary.ts'
import type { Untyped } from './untyped.ts'

// This runs in Temporal's sandbox too, so it may import only types.

/** For a runtime with no agent: asks for each approval in turn, runs the calls side by side, and gives their messages. */
export async function runTools(
  reply: Untyped,
  grant: Grant,
  isAllowed: (call: ToolCall) => Promise<boolean>,
  run: (call: ToolCall) => Promise<unknown>,
): Promise<unknown[]> {
  const calls: ToolCall[] = reply.tool_calls.map(({ id, function: { name, arguments: args } }: Untyped) => ({
    id,
    name,
    args,
  }))
  const refusals = new Map<ToolCall, string>()
  for (const call of calls) {
    if (!grant.tools.includes(call.name)) refusals.set(call, 'There is no such tool.')
    else if (grant.needsApproval?.includes(call.name) && !(await isAllowed(call))) refusals.set(call, 'Denied.')
  }
  const results = calls.map((call) => refusals.get(call) ?? run(call))
  await Promise.allSettled(results)
  return (await Promise.all(results)).map((content, at) => ({ role: 'tool', tool_call_id: calls[at]?.id, content }))
}
