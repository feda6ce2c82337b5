// The runtime of docs/tutorial.md. It has one bug, which the tutorial finds.
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs'

interface Message {
  role: string
  content: string | null
  tool_call_id?: string
  tool_calls?: { id: string; function: { name: string; arguments: string } }[]
}

export interface Options {
  file: string
  baseUrl: string
  model: string
  system: string
  tools: { name: string; parameters: object; run(id: string, args: string): Promise<string> }[]
}

export class Agent {
  /** Set while a turn runs. */
  turn: Promise<void> | undefined
  private state: { inbox: string[]; messages: Message[] } = { inbox: [], messages: [] }

  constructor(private options: Options) {
    if (existsSync(options.file)) this.state = JSON.parse(readFileSync(options.file, 'utf8'))
  }

  /** A prompt starts a turn, and is refused while one runs. A steer joins the running turn. */
  submit(text: string, isSteer: boolean): 'ok' | 'busy' {
    this.save({ ...this.state, inbox: [...this.state.inbox, text] })
    if (this.turn && !isSteer) {
      this.state.inbox.pop()
      return 'busy'
    }
    this.resume()
    return 'ok'
  }

  /** Goes on with whatever is unfinished. */
  resume(): void {
    this.turn ??= this.run()
      .catch(console.error)
      .finally(() => {
        this.turn = undefined
      })
  }

  private save(state: Agent['state']): void {
    writeFileSync(`${this.options.file}.new`, JSON.stringify(state))
    renameSync(`${this.options.file}.new`, this.options.file)
    this.state = state
  }

  private async run(): Promise<void> {
    while (this.state.inbox.length > 0 || (this.state.messages.at(-1)?.role ?? 'assistant') !== 'assistant') {
      const taken = this.state.inbox.map((content) => ({ role: 'user', content }))
      this.save({ inbox: [], messages: [...this.state.messages, ...taken] })
      const reply = await this.ask()
      const results: Message[] = []
      for (const { id, function: call } of reply.tool_calls ?? []) {
        const tool = this.options.tools.find(({ name }) => name === call.name)
        const content = (await tool?.run(id, call.arguments).catch(String)) ?? 'no such tool'
        results.push({ role: 'tool', tool_call_id: id, content })
      }
      this.save({ ...this.state, messages: [...this.state.messages, reply, ...results] })
    }
  }

  private async ask(): Promise<Message> {
    const { baseUrl, model, system, tools } = this.options
    const body = JSON.stringify({
      model,
      tools: tools.map(({ name, parameters }) => ({ type: 'function', function: { name, parameters } })),
      messages: [{ role: 'system', content: system }, ...this.state.messages],
    })
    try {
      const response = await fetch(`${baseUrl}/chat/completions`, { method: 'POST', body })
      return ((await response.json()) as { choices: [{ message: Message }] }).choices[0].message
    } catch {
      return { role: 'assistant', content: 'The model failed.' }
    }
  }
}
