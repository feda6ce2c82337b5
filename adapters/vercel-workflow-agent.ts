import { WorkflowAgent } from '@ai-sdk/workflow'
import { jsonSchema } from 'ai'
import { createHook, getWorkflowMetadata } from 'workflow'
import type { Decision, Grant, ToolCall } from '../model/vocabulary.ts'
import type { Untyped } from './untyped.ts'

// The workflow of the guides "Chat Session Modeling", "Queueing User Messages" and "Human-in-the-Loop".
// It is input for Workflow's compiler, which gets this file alone, so it imports nothing of ours but types.

export interface Mail {
  id: string
  text: string
  isSteer: boolean
}

/** What steps reach outside the workflow. They are bundled apart from the adapter, so it is a global. */
export interface Outside {
  model(name: string): Untyped
  tool(call: ToolCall, session: string): Promise<string>
  failed(ids: string[], session: string): void
}

const outside = (): Outside => (globalThis as Untyped).steerproofOutside

/** A step's arguments are stored, and the model's address changes with each start. So only its name is stored. */
export class NamedModel {
  readonly specificationVersion = 'v4'
  readonly provider = 'loopback'
  readonly supportedUrls = {}
  readonly modelId: string

  constructor(modelId: string) {
    this.modelId = modelId
  }

  static [Symbol.for('workflow-serialize')]({ modelId }: NamedModel): object {
    return { modelId }
  }

  static [Symbol.for('workflow-deserialize')]({ modelId }: NamedModel): NamedModel {
    return new NamedModel(modelId)
  }

  doStream(options: unknown): Promise<unknown> {
    return outside().model(this.modelId).doStream(options)
  }
}

async function runTool(call: ToolCall, session: string): Promise<string> {
  'use step'
  return outside().tool(call, session)
}

async function reportFailure(ids: string[], session: string): Promise<void> {
  'use step'
  outside().failed(ids, session)
}

function agentFor(session: string, { model, role, tools, needsApproval = [] }: Grant, parameters: object): Untyped {
  const toolFor = (name: string): object => ({
    description: name,
    inputSchema: jsonSchema(parameters),
    async execute(input: unknown, { toolCallId }: Untyped): Promise<string> {
      const call = { id: toolCallId, name, args: JSON.stringify(input) }
      if (!needsApproval.includes(name)) return runTool(call, session)
      const token = `${getWorkflowMetadata().workflowRunId}:${toolCallId}`
      const decision: Decision = await createHook({ token, metadata: call })
      return decision === 'allow' ? runTool(call, session) : 'Denied.'
    },
  })
  return new WorkflowAgent({
    model: new NamedModel(model),
    instructions: role,
    tools: Object.fromEntries(tools.map((name) => [name, toolFor(name)])),
  })
}

const messageOf = ({ text }: Mail): object => ({ role: 'user', content: [{ type: 'text', text }] })

/** The agent puts its instructions in front at each turn. */
const withoutRole = (messages: Untyped[]): object[] => messages.filter(({ role }) => role !== 'system')

/** A steer enters before the turn's next request. All other mail, and a steer that comes too late, gets its own turn. */
export async function chat(session: string, grant: Grant, parameters: object): Promise<never> {
  'use workflow'
  const agent = agentFor(session, grant, parameters)
  let conversation: object[] = []
  let inbox: Mail[] = []
  let wake = (): void => {}

  async function listen(): Promise<void> {
    for await (const mail of createHook({ token: getWorkflowMetadata().workflowRunId })) {
      inbox.push(mail)
      wake()
    }
  }

  async function turn(first: Mail): Promise<void> {
    const ids = [first.id]
    function prepareStep({ messages }: Untyped): object {
      const steers = inbox.filter(({ isSteer }) => isSteer)
      inbox = inbox.filter(({ isSteer }) => !isSteer)
      ids.push(...steers.map(({ id }) => id))
      const steered = [...messages, ...steers.map(messageOf)]
      conversation = withoutRole(steered)
      return { messages: steered }
    }
    // An error that left the workflow would end the whole session.
    const result = await agent.stream({ messages: [...conversation, messageOf(first)], prepareStep }).catch(() => null)
    if (result) conversation = withoutRole(result.messages)
    if (result?.finishReason !== 'stop') await reportFailure(ids, session)
  }

  async function work(): Promise<never> {
    for (;;) {
      const mail = inbox.shift()
      if (mail) await turn(mail)
      else
        await new Promise<void>((resolve) => {
          wake = resolve
        })
    }
  }

  return Promise.race([listen() as Promise<never>, work()])
}
