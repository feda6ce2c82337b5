import { defineAdapter } from '../engine/targets/adapter.ts'
import { agentFor, OPENCODE_ENV, receiptFor, startOpencode } from './opencode-server.ts'

const PROMPT_DOCS = 'OpenAPI document, POST /api/session/{sessionID}/prompt'

export default defineAdapter({
  name: 'opencode',
  version: { of: ['opencode-ai'] },
  configuration: 'v2 API; a grant is an agent; a steer has delivery "steer", all else "queue"',
  env: OPENCODE_ENV,
  traits: {
    kinds: ['prompt', 'followUp', 'steer'],
    steer: 'live',
    ids: true,
    offers: false,
    interrupts: false,
    resumes: false,
    strays: true,
    // The v2 API offers the model no MCP tools, so the model calls none.
    shows: ['client', 'model'],
  },
  claims: ['receipt-is-durable', 'accepted-is-not-lost'].map((rule) => ({ rule, source: PROMPT_DOCS })),

  async start(context) {
    const { api, until } = await startOpencode(context, '/api/event')
    // The server listens before it has read its models and agents, and a turn that starts in between fails.
    await until(/\.updated$/, async () => (await api('/api/model')).data.data.length > 0)
    await until(/\.updated$/, async () =>
      JSON.stringify((await api('/api/agent')).data).includes(agentFor(context.defaults)),
    )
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
      // The API has a call that waits, but answers it with 503. A turn's last event is the end of a step.
      idle: (session) =>
        until(/step\.(ended|failed)$/, async () => !(`ses_${session}` in (await api('/api/session/active')).data.data)),
    }
  },
})
