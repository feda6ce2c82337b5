import { defineAdapter, unknown } from '../engine/targets/adapter.ts'
import type { Grant, Input, Interrupt, Receipt } from '../model/vocabulary.ts'
import { claimsFrom } from './claims.ts'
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
    kinds: ['prompt', 'steer', 'cancel', 'resolve'],
    steer: 'live',
    ids: false,
    offers: false,
    interrupts: false,
    approvals: true,
    resumes: false,
    strays: true,
    shows: ['client', 'model', 'tool'],
  },
  claims: claimsFrom({
    'OpenAPI document, POST /session/{sessionID}/prompt_async, 400 and 404': ['rejected-never-runs'],
    'the guide "Permissions", on the answer "once"': ['approval-is-exact'],
  }),

  async start(context) {
    const { notes } = context
    const { api, until } = await startOpencode(context, '/event')
    const grants = new Map<string, Grant>()
    const lastSent = new Map<string, { text: string; at: number }>()
    const pathOf = (session: string): string => `/session/${notes.get(session) ?? 'ses_none'}`
    const messagesOf = async (session: string): Promise<Untyped[]> => (await api(`${pathOf(session)}/message`)).data
    const isBusy = async (session: string): Promise<boolean> =>
      ((await api('/session/status')).data[notes.get(session) ?? '']?.type ?? 'idle') !== 'idle'
    const texts = new Map<string | undefined, string>()
    const says = ({ parts }: Untyped, text: string | undefined): boolean =>
      parts.some((part: Untyped) => part.type === 'text' && part.text === text)

    async function prompt({ id, session, text, fields }: Input): Promise<Receipt> {
      const grant = grants.get(session) ?? context.defaults
      const response = await api(`${pathOf(session)}/prompt_async`, {
        agent: agentFor(grant),
        model: { providerID: 'loopback', modelID: fields?.model ?? grant.model },
        system: fields?.role,
        tools: fields?.tools && Object.fromEntries(fields.tools.map((name) => [`engine_${name}`, true])),
        parts: [{ type: 'text', text }],
      })
      texts.set(`${session} ${id}`, text)
      if (response.status < 300) lastSent.set(session, { text, at: Date.now() })
      return receiptFor(response)
    }

    /** An abort names no input, so it only stands for a cancel of the one that the model is answering. */
    async function cancel({ session, target }: Input): Promise<Receipt> {
      const messages = await messagesOf(session)
      const reply = messages.findLast(({ info }) => info.role === 'assistant')?.info
      const asked = messages.find(({ info }) => info.id === reply?.parentID)
      if (!asked || reply.time.completed || !says(asked, texts.get(`${session} ${target}`))) return unknown
      // Messages that wait behind it stay in the conversation, and start no turn.
      lastSent.delete(session)
      return receiptFor(await api(`${pathOf(session)}/abort`, {}))
    }

    /** The open requests for permission, unless another call of the same reply is still at work. */
    async function questionsIn(session: string, messages: Untyped[]): Promise<Interrupt[]> {
      const requests: Untyped[] = (await api('/permission')).data
      const parts: Untyped[] = messages.findLast(({ info }) => info.role === 'assistant')?.parts ?? []
      const open = parts
        .filter(({ type, state }) => type === 'tool' && !state.time?.end)
        .map(({ callID, tool: name, state }) => ({
          id: requests.find(({ sessionID, tool }) => sessionID === notes.get(session) && tool?.callID === callID)?.id,
          kind: 'approval' as const,
          call: { id: callID, name, args: JSON.stringify(state.input) },
        }))
      return open.every(({ id }) => id) ? open : []
    }

    async function isAtRest(session: string): Promise<boolean> {
      const sent = lastSent.get(session)
      const messages = sent ? await messagesOf(session) : []
      const at = messages.findLastIndex((message) => says(message, sent?.text))
      const open = at >= 0 ? await questionsIn(session, messages) : []
      const hasStarted = !sent || (at >= 0 && at < messages.length - 1) || Date.now() > sent.at + START_MS
      if (open.length === 0 && (!hasStarted || (await isBusy(session)))) return false
      context.interrupts(session, open)
      return true
    }

    return {
      async open(session, grant) {
        grants.set(session, grant)
        if (!notes.get(session)) notes.set(session, (await api('/session', { title: session })).data.id)
      },
      async send(input) {
        const { kind, interrupts: [request] = [], decision } = input
        if (kind !== 'resolve') return kind === 'cancel' ? cancel(input) : prompt(input)
        return receiptFor(
          await api(`/permission/${request}/reply`, { reply: decision === 'allow' ? 'once' : 'reject' }),
        )
      },
      idle: (session) => until(/^(session\.(idle|error)|permission\.asked)$/, () => isAtRest(session)),
    }
  },
})
