// A small agent server, so that the adapter beside it works as it is. Delete it, and start yours.
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { json } from 'node:stream/consumers'

const { DATA_DIR, OPENAI_BASE_URL, MCP_URL } = process.env
const sessions = new Map()

const post = (url, body) => fetch(url, { method: 'POST', body: JSON.stringify(body) }).then((answer) => answer.json())
const mcp = async (method, params) => (await post(MCP_URL, { jsonrpc: '2.0', id: 1, method, params })).result

function save(session, changes) {
  const state = { ...session.state, ...changes }
  writeFileSync(`${session.file}.new`, JSON.stringify(state))
  renameSync(`${session.file}.new`, session.file)
  session.state = state
}

async function run(session) {
  const { model, system, allowed } = session.settings
  const tools = (await mcp('tools/list')).tools
    .filter(({ name }) => allowed.includes(name))
    .map(({ name, inputSchema }) => ({ type: 'function', function: { name, parameters: inputSchema } }))
  while (session.state.inbox.length > 0 || session.state.messages.at(-1)?.role === 'tool') {
    save(session, { inbox: [], messages: [...session.state.messages, ...session.state.inbox] })
    const messages = [{ role: 'system', content: system }, ...session.state.messages]
    const answer = await post(`${OPENAI_BASE_URL}/chat/completions`, { model, tools, messages }).catch(() => ({}))
    const reply = answer.choices?.[0].message ?? { role: 'assistant', content: 'The model failed.' }
    const results = []
    for (const { id, function: call } of reply.tool_calls ?? []) {
      const params = { name: call.name, arguments: JSON.parse(call.arguments) }
      const content = allowed.includes(call.name) ? (await mcp('tools/call', params)).content[0].text : 'not allowed'
      results.push({ role: 'tool', tool_call_id: id, content })
    }
    save(session, { messages: [...session.state.messages, reply, ...results] })
  }
  session.turn = undefined
}

/** By the last part of `POST /sessions/<id>/<action>`. Each returns an HTTP status. */
const ACTIONS = {
  open(id, settings) {
    const file = join(DATA_DIR, `${id}.json`)
    const state = existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : { inbox: [], messages: [] }
    sessions.set(id, { file, settings, state })
    return 200
  },
  messages(id, { text, steer }) {
    const session = sessions.get(id)
    if (session.turn && !steer) return 409
    save(session, { inbox: [...session.state.inbox, { role: 'user', content: text }] })
    session.turn ??= run(session)
    return 202
  },
  async wait(id) {
    await sessions.get(id).turn
    return 200
  },
}

const server = createServer(async (request, response) => {
  const [, , id, action] = request.url.split('/')
  try {
    response.writeHead(await ACTIONS[action](id, await json(request))).end()
  } catch (error) {
    response.writeHead(500).end(String(error))
  }
}).listen(0, '127.0.0.1', () => console.log(`listening on http://127.0.0.1:${server.address().port}`))
