import { TOOL_PARAMETERS } from '../engine/targets/adapter.ts'
import type { Grant } from '../model/vocabulary.ts'
import type { Untyped } from './untyped.ts'

/** For a runtime with no agent: one request in the form of OpenAI's chat completions. It resolves with the reply. */
export async function askModel(
  modelUrl: string,
  { model, role, tools }: Grant,
  conversation: unknown[],
): Promise<Untyped> {
  const response = await fetch(`${modelUrl}/chat/completions`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({
      model,
      messages: [{ role: 'system', content: role }, ...conversation],
      tools: tools.map((name) => ({ type: 'function', function: { name, parameters: TOOL_PARAMETERS } })),
    }),
  })
  if (!response.ok) throw new Error(await response.text())
  return ((await response.json()) as Untyped).choices[0].message
}
