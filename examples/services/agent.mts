import { type Adapter, accepted, type Context, type Grant, type Runtime, rejected, TOOL_PARAMETERS } from 'steerproof'

// A small runtime on any store, for the two adapters beside this file. Yours takes its place.

export interface Message {
  role: string
  content: string | null
  tool_call_id?: string
  tool_calls?: { id: string; function: { name: string; arguments: string } }[]
}

/** One session's inbox and conversation. Each method is one commit. */
export interface Store {
  enqueue(message: Message): Promise<unknown>
  /** Moves the inbox to the end of the conversation, and returns the conversation. */
  takeInbox(): Promise<Message[]>
  append(messages: Message[]): Promise<unknown>
}

export const DESCRIPTION: Pick<Adapter, 'traits' | 'claims'> = {
  traits: {
    kinds: ['prompt', 'steer'],
    steer: 'live',
    ids: false,
    offers: false,
    interrupts: false,
    resumes: true,
    shows: ['client', 'model', 'tool'],
  },
  claims: ['core', 'receipt-is-durable', 'accepted-is-not-lost', 'delivered-once'].map((rule) => ({ rule })),
}

async function reply({ model, role, tools }: Grant, messages: Message[], context: Context): Promise<Message[]> {
  const offered = tools.map((name) => ({ type: 'function', function: { name, parameters: TOOL_PARAMETERS } }))
  const body = JSON.stringify({ model, tools: offered, messages: [{ role: 'system', content: role }, ...messages] })
  const response = await fetch(`${context.modelUrl}/chat/completions`, { method: 'POST', body })
  if (!response.ok) return [{ role: 'assistant', content: 'The model failed.' }]
  const [{ message }] = ((await response.json()) as { choices: [{ message: Message }] }).choices
  const results: Message[] = []
  for (const { id, function: call } of message.tool_calls ?? []) {
    const result = tools.includes(call.name) && context.tool({ id, name: call.name, args: call.arguments })
    results.push({ role: 'tool', tool_call_id: id, content: result ? await result.catch(String) : 'not allowed' })
  }
  return [message, ...results]
}

export function runtimeOn(storeOf: (session: string) => Store, context: Context): Runtime {
  const grants = new Map<string, Grant>()
  const turns = new Map<string, Promise<void>>()
  async function run(session: string): Promise<void> {
    const store = storeOf(session)
    for (;;) {
      const messages = await store.takeInbox()
      if ((messages.at(-1)?.role ?? 'assistant') === 'assistant') return
      await store.append(await reply(grants.get(session) as Grant, messages, context))
    }
  }
  /** A run may be about to end, so another follows it. If one fails, the process ends, and its successor goes on. */
  function wake(session: string): void {
    const turn: Promise<void> = Promise.resolve(turns.get(session))
      .then(() => run(session))
      .then(() => void (turns.get(session) === turn && turns.delete(session)))
    turns.set(session, turn)
  }
  return {
    open: (session, grant) => void grants.set(session, grant),
    recover: wake,
    async send({ session, kind, text }) {
      if (kind === 'prompt' && turns.has(session)) return rejected('busy')
      await storeOf(session).enqueue({ role: 'user', content: text })
      wake(session)
      return accepted
    },
    idle: (session) => turns.get(session),
  }
}
