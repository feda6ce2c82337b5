import { defineAdapter } from '../engine/targets/adapter.ts'
import type { Grant } from '../model/vocabulary.ts'
import { agentFor, OPENCODE_ENV, receiptFor, startOpencode } from './opencode-server.ts'
import type { Untyped } from './untyped.ts'

/** `prompt_async` answers before the session is busy, and a prompt that is dropped never makes it so. */
const START_MS = 10_000

export default defineAdapter({
  name: 'opencode',
  version: { of: ['opencode-ai'] },
  configuration: 'v1 API, prompt_async; a grant is an agent, named in each message; a steer is a prompt while busy',
  env: OPENCODE_ENV,
  traits: {
    kinds: ['prompt', 'steer'],
    steer: 'live',
    ids: false,
    offers: false,
    interrupts: false,
    resumes: false,
    strays: true,
    shows: ['client', 'model', 'tool'],
  },
  claims: [
    { rule: 'rejected-never-runs', source: 'OpenAPI document, POST /session/{sessionID}/prompt_async, 400 and 404' },
  ],

  async start(context) {
    const { notes } = context
    const { api, until } = await startOpencode(context, '/event')
    const grants = new Map<string, Grant>()
    const lastSent = new Map<string, { text: string; at: number }>()
    return {
      async open(session, grant) {
        grants.set(session, grant)
        if (!notes.get(session)) notes.set(session, (await api('/session', { title: session })).data.id)
      },
      async send({ session, text, fields }) {
        const grant = grants.get(session) ?? context.defaults
        const response = await api(`/session/${notes.get(session) ?? 'ses_none'}/prompt_async`, {
          agent: agentFor(grant),
          model: { providerID: 'loopback', modelID: fields?.model ?? grant.model },
          system: fields?.role,
          tools: fields?.tools && Object.fromEntries(fields.tools.map((name) => [`engine_${name}`, true])),
          parts: [{ type: 'text', text }],
        })
        if (response.status < 300) lastSent.set(session, { text, at: Date.now() })
        return receiptFor(response)
      },
      idle: (session) =>
        until(/^session\.(idle|error)$/, async () => {
          const id = notes.get(session) ?? ''
          const sent = lastSent.get(session)
          const messages: Untyped[] = sent ? (await api(`/session/${id}/message`)).data : []
          const at = messages.findLastIndex(({ parts }) => parts.some(({ text }: Untyped) => text === sent?.text))
          const hasStarted = !sent || (at >= 0 && at < messages.length - 1) || Date.now() > sent.at + START_MS
          return hasStarted && ((await api('/session/status')).data[id]?.type ?? 'idle') === 'idle'
        }),
    }
  },
})
