import { setTimeout as sleep } from 'node:timers/promises'
import { defineAdapter } from '../engine/adapter.ts'
import { agentFor, OPENCODE_ENV, POLL_MS, receiptFor, startOpencode } from './opencode-server.ts'

const PROMPT_DOCS = 'OpenAPI document, POST /api/session/{sessionID}/prompt'

export default defineAdapter({
  name: 'opencode',
  version: { of: ['opencode-ai'] },
  configuration: 'v2 API; a grant is an agent; a steer has delivery "steer", all else "queue"',
  env: OPENCODE_ENV,
  defaultSeconds: 300,
  traits: {
    kinds: ['prompt', 'followUp', 'steer'],
    steer: 'live',
    ids: true,
    offers: false,
    interrupts: false,
    resumes: false,
    strays: true,
    // The v2 API offers the model no MCP tools, so a tool call gets an error result and has no effect.
    shows: ['client', 'model'],
  },
  claims: ['receipt-is-durable', 'accepted-is-not-lost'].map((rule) => ({ rule, source: PROMPT_DOCS })),

  async start(context) {
    const api = await startOpencode(context)
    // The server listens before it has read its models and agents, and a turn that starts in between fails.
    while ((await api('/api/model')).data.data.length === 0) await sleep(POLL_MS)
    while (!JSON.stringify((await api('/api/agent')).data).includes(agentFor(context.defaults))) await sleep(POLL_MS)
    return {
      async open(session, grant) {
        if ((await api(`/api/session/ses_${session}`)).status === 200) return
        const model = { providerID: 'loopback', id: grant.model }
        const created = await api('/api/session', {
          id: `ses_${session}`,
          agent: agentFor(grant),
          model,
          location: { directory: process.cwd() },
        })
        if (created.status !== 200) throw new Error(`opencode made no session: ${JSON.stringify(created.data)}`)
      },
      async send({ id, kind, session, text, fields }) {
        const asked = {
          ...fields,
          system: fields?.role,
          model: fields?.model && { providerID: 'loopback', id: fields.model },
        }
        const delivery = kind === 'steer' ? 'steer' : 'queue'
        return receiptFor(
          await api(`/api/session/ses_${session}/prompt`, { ...asked, id: `msg_${id}`, prompt: { text }, delivery }),
        )
      },
      async idle(session) {
        // The API has a call that waits, but answers it with 503.
        while (`ses_${session}` in (await api('/api/session/active')).data.data) await sleep(POLL_MS)
      },
    }
  },
})
