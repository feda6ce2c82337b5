import { createOpenAI } from '@ai-sdk/openai'
import { Think } from '@cloudflare/think'
import { getAgentByName } from 'agents'
import { agentTool } from 'agents/agent-tools'
import { jsonSchema } from 'ai'

// A Think agent with one tool. In an object whose name begins with "asking", the first call needs approval.
// In the object "delegating", the tool starts a sub-agent.

export class Assistant extends Think {
  getModel() {
    return createOpenAI({ baseURL: this.env.MODEL_URL, apiKey: 'none' }).chat('model')
  }

  getTools() {
    const inputSchema = jsonSchema({ type: 'object' })
    if (this.name === 'delegating') return { lookup: agentTool(Helper, { inputSchema }) }
    const needsApproval = (_, { toolCallId }) => this.name.startsWith('asking') && toolCallId === 'call_1'
    return { lookup: { inputSchema, needsApproval, execute: async () => 'a result' } }
  }

  async hasAlarm() {
    return (await this.ctx.storage.getAlarm()) !== null
  }
}

export class Helper extends Assistant {
  formatAgentToolInput() {
    return super.formatAgentToolInput('the task: HANG')
  }

  /** Holds the parent's cancel on its way here, so that the kill is sure to come first. */
  cancelAgentToolRun() {
    return new Promise(() => {})
  }
}

/** Answers the question as a browser does, and resolves once Think reports the stored answer. */
async function decide(agent, approved) {
  const { webSocket } = await agent.fetch('http://agent/', { headers: { upgrade: 'websocket' } })
  webSocket.accept()
  webSocket.send(JSON.stringify({ type: 'cf_agent_tool_approval', toolCallId: 'call_1', approved, autoContinue: true }))
  await new Promise((resolve) => {
    webSocket.addEventListener('message', ({ data }) => data.includes('cf_agent_message_updated') && resolve())
  })
}

const steps = {
  allow: (agent) => decide(agent, true),
  /** workerd has one thread for all of this, so it stands still from here until it is killed. */
  async denyAndFreeze(agent) {
    await decide(agent, false)
    console.log('frozen')
    for (;;);
  },
}

export default {
  async fetch(request, env) {
    const [name, method, ...args] = await request.json()
    const agent = await getAgentByName(env.Assistant, name)
    return Response.json((await (steps[method] ? steps[method](agent) : agent[method](...args))) ?? null)
  },
}
