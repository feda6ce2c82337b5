import { defineAdapter, unknown } from '../engine/targets/adapter.ts'
import type { Input, Receipt } from '../model/vocabulary.ts'
import { claimsFrom } from './claims.ts'
import { agentFor, OPENCODE_ENV, receiptFor, startOpencode } from './opencode-server.ts'
import type { Untyped } from './untyped.ts'

export default defineAdapter({
  name: 'opencode',
  version: { of: ['opencode-ai'] },
  configuration: 'v2 API; a grant is an agent; a steer has delivery "steer", all else "queue"',
  env: OPENCODE_ENV,
  traits: {
    kinds: ['prompt', 'followUp', 'steer', 'cancel'],
    steer: 'live',
    ids: true,
    offers: false,
    interrupts: false,
    resumes: false,
    strays: true,
    // The v2 API offers the model no MCP tools, so the model calls none.
    shows: ['client', 'model'],
  },
  claims: claimsFrom({
    'OpenAPI document, POST /api/session/{sessionID}/prompt': ['receipt-is-durable', 'accepted-is-not-lost'],
    'specs/v2/session.md, on reusing a message id': ['resend-is-duplicate', 'delivered-once'],
    'specs/v2/session.md, on the deliveries "steer" and "queue"': ['order-is-kept'],
  }),

  async start(context) {
    const { api, until } = await startOpencode(context, '/api/event')
    // The server listens before it has read its models and agents, and a turn that starts in between fails.
    await until(/\.updated$/, async () => (await api('/api/model')).data.data.length > 0)
    await until(/\.updated$/, async () =>
      JSON.stringify((await api('/api/agent')).data).includes(agentFor(context.defaults)),
    )
    const isActive = async (session: string): Promise<boolean> =>
      `ses_${session}` in (await api('/api/session/active')).data.data

    /** An interrupt names no input, so it only stands for a cancel of the one that was delivered last. */
    async function cancel({ session, target }: Input): Promise<Receipt> {
      const messages: Untyped[] = (await api(`/api/session/ses_${session}/context`)).data.data
      const isRunning =
        messages.findLast(({ type }) => type === 'user')?.id === `msg_${target}` && (await isActive(session))
      return isRunning ? receiptFor(await api(`/api/session/ses_${session}/interrupt`, {})) : unknown
    }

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
      async send(input) {
        const { id, kind, session, text, fields } = input
        if (kind === 'cancel') return cancel(input)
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
      idle: (session) => until(/step\.(ended|failed)$/, async () => !(await isActive(session))),
    }
  },
})
