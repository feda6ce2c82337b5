import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { request } from 'node:http'
import { json } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { accepted, defineAdapter, TOOL_PARAMETERS, TOOLS, unknown } from '../engine/targets/adapter.ts'
import { ownModule } from '../engine/targets/own-files.ts'
import { printed, spawnRuntime } from '../engine/targets/programs.ts'
import type { Input, Interrupt, Outcome, Receipt } from '../model/vocabulary.ts'
import { claimsFrom } from './claims.ts'
import { questionsIn, type Settings } from './cloudflare-agent.ts'
import { configured, PACKAGES, PORT, workerdCommand } from './cloudflare-workerd.ts'
import type { Untyped } from './untyped.ts'

const AGENT = ownModule('adapters/cloudflare-agent')
const ENTRY = `import { Think, action } from '@cloudflare/think'
  import { getAgentByName } from 'agents'
  import { agentTool } from 'agents/agent-tools'
  import { jsonSchema } from 'ai'
  import { createOpenAI } from '@ai-sdk/openai'
  import { workerOf } from ${JSON.stringify(AGENT)}
  const [parent, child, handler] = workerOf({ Think, action, agentTool, getAgentByName, jsonSchema, createOpenAI })
  export { parent as Assistant, child as Helper, handler as default }`

const SUBMISSIONS = 'docs/programmatic-submissions.md'
const PROMISES = {
  [`${SUBMISSIONS}, "Why this exists"`]: ['receipt-is-durable', 'failed-write-is-loud', 'accepted-is-not-lost'],
  [`${SUBMISSIONS}, "Idempotent retries"`]: ['delivered-once'],
  [`${SUBMISSIONS}, "Inspect, list, and cancel"`]: ['cancelled-stays-cancelled'],
  [`${SUBMISSIONS}, "Session behavior"`]: ['order-is-kept'],
  'docs/index.md, "Why Think"': ['stored-stays-stored', 'accepted-is-answered', 'recovery-converges'],
  'docs/index.md, "Repairing interrupted tool calls"': ['requests-are-well-formed', 'effects-do-not-repeat'],
  'docs/index.md, "Dynamic Configuration"': ['grant-is-kept'],
  'docs/index.md, "Prompt caching"': ['conversation-is-kept'],
  'docs/actions.md, "Approvals"': ['denied-never-runs'],
  'docs/actions.md, "Idempotency and the action ledger"': ['approval-is-exact'],
  'agents, docs/chat-agents.md, "onChatRecovery"': ['finished-tools-are-kept'],
}
const OUTCOMES: Record<string, Outcome> = {
  completed: 'completed',
  aborted: 'aborted',
  skipped: 'interrupted',
  error: 'failed',
}
const RESET_PAUSE_MS = 200

const approvalOf = ({ toolCallId: id, type, input }: Untyped): Interrupt => ({
  id,
  kind: 'approval',
  call: { id, name: type.replace('tool-', ''), args: JSON.stringify(input) },
})

export default defineAdapter({
  name: 'Cloudflare Think',
  version: { of: PACKAGES },
  configuration:
    "a Durable Object for each session, on workerd's local disk and not on Cloudflare's storage; input by submitMessages; a tool that needs approval is an approval-gated action, decided over the WebSocket; a sub-agent is an agentTool, without the tools that need approval; no compaction or truncation",
  traits: {
    kinds: ['prompt', 'followUp', 'reset', 'resolve', 'cancel'],
    steer: 'none',
    ids: true,
    offers: false,
    // Client tools come with a browser's chat request, and a submission has none.
    interrupts: false,
    approvals: true,
    subAgents: true,
    resumes: true,
    shows: ['client', 'model', 'tool', 'output'],
  },
  claims: claimsFrom(PROMISES),

  async start(context) {
    const { packages, modelUrl, mcpUrl } = context
    const command = workerdCommand(packages, await configured(packages, ENTRY, AGENT), context)
    const port = await printed(spawnRuntime(...command, { MODEL_URL: modelUrl, MCP_URL: mcpUrl }), PORT)
    const shown = new Set<string>()
    /** By session: the decision that its turn has gone on from since it was last at rest. */
    const decisions = new Map<string, string>()

    async function call(session: string, method: string, ...args: unknown[]): Promise<Untyped> {
      // To load `fetch` would take a good part of each start.
      const sent = request({ host: '127.0.0.1', port, method: 'POST' }).end(JSON.stringify({ session, method, args }))
      const [response] = await once(sent, 'response')
      const { result, error } = (await json(response)) as Untyped
      if (error) throw new Error(error)
      return result
    }

    async function submit({ id, session, text, token }: Input): Promise<Receipt> {
      const message = { id: randomUUID(), role: 'user', parts: [{ type: 'text', text }] }
      const submission = await call(session, 'submitMessages', [message], { submissionId: id, metadata: { token } })
      if (submission.accepted) return accepted
      // A known id gets its first submission back, whatever the messages. That says nothing of another payload.
      return submission.metadata.token === token ? { ...accepted, duplicate: true } : unknown
    }

    async function resolve({ id, session, interrupts: [question] = [], decision }: Input): Promise<Receipt> {
      // A decision has no id, so a closed question does not say whether an earlier copy of this one was taken.
      if (!(await call(session, 'decide', question, decision === 'allow'))) return unknown
      decisions.set(session, id)
      return accepted
    }

    /** A failed write resets the object, and fails each call that it is in. Its docs have a waiting caller ask again. */
    async function atRest(session: string): Promise<Untyped> {
      for (; ; await sleep(RESET_PAUSE_MS)) {
        const state = await call(session, 'atRest').catch((error) => console.error(error.message))
        if (state) return state
      }
    }

    return {
      // There is no call for recovery. An object goes on with its work when it is woken, by this or by its alarm.
      async open(session, grant) {
        const settings: Settings = { ...grant, parameters: TOOL_PARAMETERS, delegate: TOOLS.delegate }
        if (!(await call(session, 'getConfig'))) await call(session, 'configure', settings)
      },

      async send(input) {
        const { kind, session, target } = input
        if (kind === 'resolve') return resolve(input)
        if (kind === 'reset') return call(session, 'clearMessages').then(() => accepted)
        if (kind !== 'cancel') return submit(input)
        return (await call(session, 'cancelSubmission', target)).outcome === 'cancelled' ? accepted : unknown
      },

      async idle(session) {
        const { submissions, replies, lastStatus } = await atRest(session)
        for (const { submissionId, status, messageId } of submissions) {
          const outcome = OUTCOMES[status]
          if (!outcome) throw new Error(`the submission ${submissionId} is ${status}, and nothing is left to run it`)
          if (shown.has(`${session}/${submissionId}`)) continue
          shown.add(`${session}/${submissionId}`)
          const reply = replies.find(({ id }: Untyped) => id === messageId)
          context.ended(
            session,
            submissionId,
            outcome,
            reply?.parts.findLast(({ type }: Untyped) => type === 'text')?.text,
          )
        }
        // A submission ends at its first question, so a later failure shows only in the response hook.
        const decision = decisions.get(session)
        decisions.delete(session)
        if (decision && lastStatus === 'error') context.ended(session, decision, 'failed')
        context.interrupts(session, questionsIn(replies).map(approvalOf))
      },
    }
  },
})
