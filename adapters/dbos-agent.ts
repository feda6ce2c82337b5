import type { Context } from '../engine/targets/adapter.ts'
import type { Grant, Input, ToolCall } from '../model/vocabulary.ts'
import { askModel } from './model-step.ts'
import { runTools } from './tool-step.ts'
import type { Untyped } from './untyped.ts'

// DBOS has no agent. This is the loop of its guides "AI Quickstart" and "Reliable Human-in-the-Loop".

export const QUESTION = 'question'
const DECISION_TIMEOUT_SECONDS = 86_400

export interface Turn {
  /** What it adds to the conversation, in the form of OpenAI's chat completions. */
  messages: Untyped[]
  outcome: 'completed' | 'failed'
}

/** The name of an approval: the turn that waits for it, and the topic on which it does. */
export const questionId = (workflowID: string, call: ToolCall): string => `${workflowID} ${call.id}`

/** Registers the two workflows. `onProgress` only tells the caller when to look at them again. */
export function registerAgent(
  DBOS: Untyped,
  { modelUrl, tool }: Context,
  onProgress: () => void,
): Record<'turn' | 'decide', unknown> {
  // A failure is caught inside its step. Outside, the catch would also take the errors with which DBOS stops a workflow.
  const step = (name: string, work: () => Promise<unknown>, onError: (error: unknown) => unknown): Promise<Untyped> =>
    DBOS.runStep(() => work().catch(onError), { name })

  async function isAllowed(call: ToolCall): Promise<boolean> {
    await DBOS.setEvent(QUESTION, call)
    onProgress()
    return (await DBOS.recv(call.id, DECISION_TIMEOUT_SECONDS)) === 'allow'
  }

  /** The conversation is what the session's earlier turns have returned, so a cancelled turn is no part of it. */
  async function turn({ session, text }: Input, grant: Grant): Promise<Turn> {
    const earlier = await DBOS.listWorkflows({
      workflow_id_prefix: `${session}/`,
      workflowName: 'turn',
      status: 'SUCCESS',
    })
    const history = earlier.flatMap(({ output }: { output: Turn }) => output.messages)
    const messages: unknown[] = [{ role: 'user', content: text }]
    const runTool = (call: ToolCall): Promise<unknown> => step('tool', () => tool(call, { session }), String)
    for (;;) {
      const reply = await step(
        'model',
        () => askModel(modelUrl, grant, [...history, ...messages]),
        () => null,
      )
      if (!reply) return { messages, outcome: 'failed' }
      messages.push(reply)
      if (!reply.tool_calls?.length) return { messages, outcome: 'completed' }
      messages.push(...(await runTools(reply, grant, isAllowed, runTool)))
    }
  }

  /** As a workflow, it shows a later caller which questions have an answer on its way. */
  async function decide({ interrupts = [], decision }: Input): Promise<void> {
    for (const [workflowID, topic] of interrupts.map((id) => id.split(' ')))
      await DBOS.send(workflowID, decision, topic)
  }

  const register = (name: string, workflow: (...args: Untyped[]) => Promise<unknown>): unknown =>
    DBOS.registerWorkflow((...args: unknown[]) => workflow(...args).finally(onProgress), { name })
  return { turn: register('turn', turn), decide: register('decide', decide) }
}
