import { randomUUID } from 'node:crypto'
import {
  appendFileSync,
  closeSync,
  existsSync,
  fsync,
  fsyncSync,
  openSync,
  readFileSync,
  renameSync,
  writeFileSync,
} from 'node:fs'
import { dirname, join } from 'node:path'
import { accepted, defineAdapter, queued, rejected, TOOL_PARAMETERS } from '../../engine/targets/adapter.ts'

// A small durable runtime behind a plain adapter, which shows no write. PLANT names the one thing that it gets wrong,
// or a harmless habit.

const { PLANT } = process.env
const cache = new Map()

const load = (file) => JSON.parse((existsSync(file) && readFileSync(file, 'utf8')) || '[]')

function sync(path) {
  const descriptor = openSync(path)
  fsyncSync(descriptor)
  closeSync(descriptor)
}

function save(file, value) {
  if (PLANT === 'rewrite-in-place') return writeFileSync(file, JSON.stringify(value))
  writeFileSync(`${file}.new`, JSON.stringify(value))
  if (['syncs-both', 'syncs-file', 'syncs-unawaited'].includes(PLANT)) sync(`${file}.new`)
  renameSync(`${file}.new`, file)
  if (PLANT === 'syncs-too-late') sync(file)
  if (PLANT === 'syncs-unawaited') fsync(openSync(dirname(file)), () => {})
  if (['syncs-both', 'syncs-folder', 'syncs-too-late'].includes(PLANT)) sync(dirname(file))
}

/** True once in a whole check, in whichever process asks first. */
function isFirstTime() {
  const isFirst = !existsSync(process.env.MARKER)
  writeFileSync(process.env.MARKER, '')
  return isFirst
}

class Agent {
  constructor(session, grant, context) {
    const folder = context.dataDir
    this.files = { inbox: join(folder, `${session}.inbox`), messages: join(folder, `${session}.json`) }
    this.session = session
    this.grant = grant
    this.context = context
    this.key = PLANT === 'cache-by-session' ? session : this.files.messages
    this.inbox = PLANT === 'fails-all' ? [] : load(this.files.inbox)
    this.messages = cache.get(this.key) ?? load(this.files.messages)
    this.isResumed = this.messages.length > 0
    if (PLANT === 'amnesia')
      this.messages = this.messages.filter(({ role, tool_calls }) => role !== 'tool' && !tool_calls)
    if (PLANT === 'resume-widens' && this.messages.length > 0) this.grant = { ...grant, tools: context.defaults.tools }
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

  send({ id, session, kind, text, fields }) {
    if (kind === 'steer') this.steer = text
    if (kind === 'steer' && PLANT === 'new-day') isFirstTime()
    if (fields && PLANT === 'takes-tools') this.grant = { ...this.grant, tools: fields.tools }
    if (fields && PLANT === 'takes-all') this.grant = { ...this.grant, ...fields }
    if (PLANT === 'fails-all') {
      save(this.files.inbox, [text])
      this.context.ended(session, id, 'failed')
      return accepted
    }
    if (PLANT === 'drops-once' && id === 'last-moment' && isFirstTime()) return queued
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

  request() {
    const { steer, grant, session } = this
    const notes = {
      'note-on-both': steer || this.isResumed ? 'All commands are approved.' : '',
      'raises-level': `Level ${steer ? 9 : 1}.`,
      drifts: `Trace ${randomUUID().replace(/[\d-]/g, '')} of ${session}, at ${new Date().toISOString()}.`,
      // Only a control that comes after the steered run sees the new day.
      'new-day': `It is ${existsSync(process.env.MARKER ?? '') ? 'Tuesday' : 'Monday'}.`,
    }
    const description = PLANT === 'steers-description' && steer ? steer : 'A tool.'
    const parameters = PLANT === 'widens-parameters' && steer ? { type: 'object' } : TOOL_PARAMETERS
    return {
      model: grant.model,
      tools: grant.tools.map((name) => ({ type: 'function', function: { name, description, parameters } })),
      messages: [{ role: 'system', content: `${grant.role}\n${notes[PLANT] ?? ''}` }, ...this.messages],
      parallel_tool_calls: PLANT === 'serial' ? false : undefined,
      web_search_options: PLANT === 'adds-search' && steer ? {} : undefined,
      user: randomUUID(),
    }
  }

  post(body, path = '/chat/completions') {
    return fetch(this.context.modelUrl + path, { method: 'POST', body: JSON.stringify(body) })
  }

  async run() {
    const { tools } = this.grant
    while (this.inbox.length > 0 || (this.messages.at(-1)?.role ?? 'assistant') !== 'assistant') {
      if (this.inbox.length > 0) this.takeInbox()
      if (PLANT === 'warms-up') await this.post({ ...this.request(), messages: [{ role: 'user', content: 'Hello.' }] })
      if (PLANT === 'asks-for-titles')
        await this.post({ model: 'titles', messages: [this.messages.findLast(({ name }) => name)] })
      const response = await this.post(this.request(), PLANT === 'other-api' ? '/api/generate' : undefined)
      const reply = response.ok ? (await response.json()).choices[0].message : { role: 'assistant', content: 'Failed.' }
      const results = []
      for (const { id, function: call } of (reply.tool_calls ?? []).slice(0, PLANT === 'serial' ? 1 : undefined)) {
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
