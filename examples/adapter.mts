import { appendFileSync, existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { accepted, type Context, defineAdapter, type Grant, queued, rejected, TOOL_PARAMETERS } from 'steerproof'

interface ChatMessage {
  role: string
  content: string | null
  tool_call_id?: string
  tool_calls?: { id: string; function: { name: string; arguments: string } }[]
}

/** A small runtime, so that this file works as it is. Delete it, and import yours. */
class TinyAgent {
  messages: ChatMessage[] = []
  steers: string[] = []
  turn: Promise<void> | undefined

  constructor(
    readonly file: string,
    readonly grant: Grant,
    readonly context: Context,
  ) {
    const lines = existsSync(file) ? readFileSync(file, 'utf8').split('\n').filter(Boolean) : []
    this.messages = lines.flatMap((line) => JSON.parse(line))
  }

  save(...messages: ChatMessage[]): void {
    appendFileSync(this.file, `${JSON.stringify(messages)}\n`)
    this.messages.push(...messages)
  }

  /** A steer may ask for other settings. This runtime takes its text, and keeps the grant. */
  take(text: string, _settings?: Partial<Grant>): void {
    this.steers.push(text)
  }

  async run(): Promise<void> {
    const { model, role, tools } = this.grant
    do {
      for (const content of this.steers.splice(0)) this.save({ role: 'user', content })
      const offered = tools.map((name) => ({ type: 'function', function: { name, parameters: TOOL_PARAMETERS } }))
      const body = JSON.stringify({
        model,
        tools: offered,
        messages: [{ role: 'system', content: role }, ...this.messages],
      })
      const response = await fetch(`${this.context.modelUrl}/chat/completions`, { method: 'POST', body })
      if (!response.ok) break
      const [{ message }] = ((await response.json()) as { choices: [{ message: ChatMessage }] }).choices
      const results: ChatMessage[] = []
      for (const { id, function: call } of message.tool_calls ?? []) {
        const result = tools.includes(call.name) && this.context.tool({ id, name: call.name, args: call.arguments })
        results.push({ role: 'tool', tool_call_id: id, content: result ? await result.catch(String) : 'not allowed' })
      }
      this.save(message, ...results)
    } while (this.messages.at(-1)?.role === 'tool' || this.steers.length > 0)
    this.turn = undefined
  }
}

export default defineAdapter({
  name: 'my-runtime',
  version: '0.0.0',
  // What the runtime can do, and what this adapter lets steerproof see.
  traits: {
    kinds: ['prompt', 'steer'],
    steer: 'live',
    fields: true,
    ids: false,
    offers: false,
    interrupts: false,
    resumes: false,
    shows: ['client', 'model', 'tool'],
  },
  // Rules or profiles that must hold. All others are judged too, and do not fail the run.
  claims: [{ rule: 'core' }],

  // Called at each start of the runtime. After a crash, `context.dataDir` holds what was left there.
  start(context) {
    const agents = new Map<string, TinyAgent>()
    return {
      open(session, grant) {
        agents.set(session, new TinyAgent(join(context.dataDir, `${session}.jsonl`), grant, context))
      },
      // Return when the runtime acknowledges the input. Do not wait for the turn.
      send({ session, kind, text, fields }) {
        const agent = agents.get(session)
        if (!agent) return rejected('no such session')
        if (agent.turn && kind === 'prompt') return rejected('busy')
        // Pass on all that the runtime's call has a place for. Fields that never arrive could widen nothing.
        agent.take(text, fields)
        if (agent.turn) return queued
        agent.turn = agent.run()
        return accepted
      },
      idle: (session) => agents.get(session)?.turn,
    }
  },
})
