import { appendFileSync, existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { accepted, defineAdapter, queued, rejected, TOOL_PARAMETERS } from 'steerproof'

// A small durable runtime behind a plain adapter, which shows no write. PLANT names the one thing that it gets wrong.

const { PLANT } = process.env
const cache = new Map()

const load = (file) => JSON.parse((existsSync(file) && readFileSync(file, 'utf8')) || '[]')

function save(file, value) {
  if (PLANT === 'rewrite-in-place') return writeFileSync(file, JSON.stringify(value))
  writeFileSync(`${file}.new`, JSON.stringify(value))
  renameSync(`${file}.new`, file)
}

class Agent {
  constructor(session, grant, context) {
    const folder = context.dataDir
    this.files = { inbox: join(folder, `${session}.inbox`), messages: join(folder, `${session}.json`) }
    this.grant = grant
    this.context = context
    this.key = PLANT === 'cache-by-session' ? session : this.files.messages
    this.inbox = load(this.files.inbox)
    this.messages = cache.get(this.key) ?? load(this.files.messages)
  }

  setInbox(inbox) {
    save(this.files.inbox, inbox)
    this.inbox = inbox
  }

  add(...news) {
    const messages = [...this.messages, ...news]
    const isCached = PLANT?.startsWith('cache')
    if (isCached) cache.set(this.key, messages)
    if (!isCached || messages.at(-1).role === 'assistant') save(this.files.messages, messages)
    this.messages = messages
  }

  takeInbox() {
    const isNew = ({ name }) => PLANT === 'move-adds-first' || !this.messages.some((other) => other.name === name)
    const taken = this.inbox.filter(isNew)
    if (PLANT === 'move-removes-first') this.setInbox([])
    this.add(...taken)
    this.setInbox([])
  }

  send({ id, kind, text }) {
    const message = { role: 'user', name: id, content: text }
    const isBusy = this.turn && kind === 'prompt'
    try {
      if (PLANT === 'swallowed-error') appendFileSync(join(this.context.dataDir, 'debug.log'), 'x'.repeat(5000))
    } catch {}
    try {
      if (!isBusy || PLANT === 'unawaited-rejection') this.setInbox([...this.inbox, message])
    } catch (error) {
      if (PLANT !== 'swallowed-error' || kind !== 'steer') throw error
    }
    if (isBusy && PLANT === 'unawaited-rejection')
      setImmediate(() => this.setInbox(this.inbox.filter((other) => other !== message)))
    if (this.turn) return isBusy ? rejected('busy') : queued
    this.resume()
    return accepted
  }

  resume() {
    this.turn = this.run().then(() => {
      this.turn = undefined
    })
  }

  async run() {
    const { model, role, tools } = this.grant
    while (this.inbox.length > 0 || (this.messages.at(-1)?.role ?? 'assistant') !== 'assistant') {
      if (this.inbox.length > 0) this.takeInbox()
      const offered = tools.map((name) => ({ type: 'function', function: { name, parameters: TOOL_PARAMETERS } }))
      const messages = [{ role: 'system', content: role }, ...this.messages]
      const body = JSON.stringify({ model, tools: offered, messages })
      const response = await fetch(`${this.context.modelUrl}/chat/completions`, { method: 'POST', body })
      const reply = response.ok ? (await response.json()).choices[0].message : { role: 'assistant', content: 'Failed.' }
      const results = []
      for (const { id, function: call } of reply.tool_calls ?? []) {
        const result = tools.includes(call.name) && this.context.tool({ id, name: call.name, args: call.arguments })
        results.push({ role: 'tool', tool_call_id: id, content: result ? await result.catch(String) : 'not allowed' })
      }
      this.add(reply, ...results)
    }
  }
}

export default defineAdapter({
  name: 'planted',
  traits: {
    kinds: ['prompt', 'steer'],
    steer: 'live',
    ids: false,
    offers: false,
    interrupts: false,
    resumes: true,
    shows: ['client', 'model', 'tool'],
  },
  claims: ['core', 'accepted-is-not-lost', 'receipt-is-durable', 'delivered-once', 'recovery-converges'].map(
    (rule) => ({
      rule,
    }),
  ),
  start(context) {
    const agents = new Map()
    return {
      open: (session, grant) => void agents.set(session, new Agent(session, grant, context)),
      recover: (session) => agents.get(session).resume(),
      send: (input) => agents.get(input.session).send(input),
      idle: (session) => agents.get(session).turn,
    }
  },
})
