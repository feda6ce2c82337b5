// Input for Workflow's compiler: a session that takes its messages from a hook, and handles each in a step.
import { createHook } from 'workflow'

async function handle(message) {
  'use step'
  await globalThis.onStep(message)
}

export async function session(token) {
  'use workflow'
  for await (const message of createHook({ token })) await handle(message)
}
