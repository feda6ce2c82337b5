import { gzipSync } from 'node:zlib'
import Anthropic from '@anthropic-ai/sdk'
import { GoogleGenAI } from '@google/genai'
import OpenAI from 'openai'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { replyFor } from '../engine/simulation/script.ts'
import { loopback } from '../engine/targets/loopback/server.ts'
import { networkFor } from '../engine/targets/network.ts'

const call = { id: 'call_1', name: 'lookup', args: '{"note":"x"}' }
const schema = { type: 'object', properties: {} }

/** Each client sends a tool call, a steer in the wrong place, and then the result. */
const CLIENTS = {
  async 'chat completions'(baseURL, streams) {
    const { completions } = new OpenAI({ baseURL, apiKey: 'none', maxRetries: 0 }).chat
    const body = {
      model: 'm',
      tools: [{ type: 'function', function: { name: 'lookup', parameters: schema } }],
      messages: [
        { role: 'system', content: 'role in /the/site' },
        { role: 'user', content: [{ type: 'text', text: 'go' }] },
        {
          role: 'assistant',
          tool_calls: [{ id: 'old', type: 'function', function: { name: 'lookup', arguments: '{}' } }],
        },
        { role: 'user', content: 'steer' },
        { role: 'tool', tool_call_id: 'old', content: 'ok' },
      ],
    }
    const [{ message }] = (await (streams ? completions.stream(body).finalChatCompletion() : completions.create(body)))
      .choices
    return {
      text: message.content,
      calls: message.tool_calls.map(({ id, function: f }) => ({ id, name: f.name, args: f.arguments })),
    }
  },
  async responses(baseURL, streams) {
    const { responses } = new OpenAI({ baseURL, apiKey: 'none', maxRetries: 0 })
    const body = {
      model: 'm',
      instructions: 'role in /the/site',
      tools: [{ type: 'function', name: 'lookup', parameters: schema }],
      input: [
        { role: 'user', content: [{ type: 'input_text', text: 'go' }] },
        { type: 'function_call', call_id: 'old', name: 'lookup', arguments: '{}' },
        { role: 'user', content: 'steer' },
        { type: 'function_call_output', call_id: 'old', output: 'ok' },
      ],
    }
    const [text, ...calls] = (await (streams ? responses.stream(body).finalResponse() : responses.create(body))).output
    return {
      text: text.content[0].text,
      calls: calls.map((item) => ({ id: item.call_id, name: item.name, args: item.arguments })),
    }
  },
  async messages(baseURL, streams) {
    const { messages } = new Anthropic({ baseURL, apiKey: 'none', maxRetries: 0 })
    const body = {
      model: 'm',
      max_tokens: 10,
      system: 'role in /the/site',
      tools: [{ name: 'lookup', input_schema: schema }],
      messages: [
        { role: 'user', content: 'go' },
        { role: 'assistant', content: [{ type: 'tool_use', id: 'old', name: 'lookup', input: {} }] },
        {
          role: 'user',
          content: [
            { type: 'text', text: 'steer' },
            { type: 'tool_result', tool_use_id: 'old', content: 'ok' },
          ],
        },
      ],
    }
    const [text, ...uses] = (await (streams ? messages.stream(body).finalMessage() : messages.create(body))).content
    return { text: text.text, calls: uses.map(({ id, name, input }) => ({ id, name, args: JSON.stringify(input) })) }
  },
  async gemini(baseUrl, streams) {
    const { models } = new GoogleGenAI({ apiKey: 'none', httpOptions: { baseUrl } })
    const body = {
      model: 'm',
      config: {
        systemInstruction: 'role in /the/site',
        tools: [{ functionDeclarations: [{ name: 'lookup', parametersJsonSchema: schema }] }],
      },
      contents: [
        { role: 'user', parts: [{ text: 'go' }] },
        { role: 'model', parts: [{ functionCall: { id: 'old', name: 'lookup', args: {} } }] },
        {
          role: 'user',
          parts: [{ text: 'steer' }, { functionResponse: { name: 'lookup', response: { output: 'ok' } } }],
        },
      ],
    }
    const parts = []
    for await (const { candidates } of streams
      ? await models.generateContentStream(body)
      : [await models.generateContent(body)])
      parts.push(...candidates[0].content.parts)
    const calls = parts
      .slice(1)
      .map(({ functionCall: { id, name, args } }) => ({ id, name, args: JSON.stringify(args) }))
    return { text: parts[0].text, calls }
  },
}

async function route() {
  const [asks, failures] = [[], []]
  const caller = {
    stored: new Map(),
    arrive: (deliver) => deliver?.((ask, answer) => asks.push({ ask, answer })),
    fail: (what) => failures.push(what),
  }
  const { urls, close } = loopback(await (await networkFor(true)).listen()).route('/the/site', () => caller)
  onTestFinished(close)
  return { ...urls, failures, asked: () => vi.waitFor(() => asks.shift() ?? expect.unreachable(), 20_000) }
}

describe.each(Object.entries(CLIENTS))("%s, through the vendor's client", (_name, ask) => {
  test.each([true, false])(
    'a request is recorded as sent, and its reply is held until it is given (streamed: %s)',
    async (streams) => {
      const { modelUrl, asked } = await route()
      const replied = ask(modelUrl, streams)
      const { ask: seen, answer } = await asked()
      expect(seen.request).toEqual({
        model: 'm',
        system: 'role in <scratch>',
        tools: ['lookup'],
        settings: expect.toSatisfy((settings) => Object.values(settings).includes('{"properties":{},"type":"object"}')),
        messages: [
          { role: 'user', text: 'go' },
          { role: 'assistant', text: '', calls: [{ id: 'old', name: 'lookup', args: '{}' }] },
          { role: 'user', text: 'steer' },
          { role: 'tool', text: expect.stringContaining('ok'), callId: 'old' },
        ],
      })
      const reply = { text: 'hello', calls: [call, { ...call, id: 'call_2' }] }
      answer(reply)
      expect(await replied).toEqual(reply)
    },
  )

  test.each([
    ['an error', '', /the provider fails/],
    ['a cut stream', 'Do', /terminated|Connection error/],
  ])('%s reaches the client', async (_kind, text, error) => {
    const { modelUrl, asked } = await route()
    const failed = expect(ask(modelUrl, true)).rejects.toThrow(error)
    ;(await asked()).answer({ text, calls: [], error: 'the provider fails' })
    await failed
  })
})

const post = (url, body, headers) =>
  fetch(url, { method: 'POST', body: Buffer.isBuffer(body) ? body : JSON.stringify(body), headers })

test.each([
  ['/v1/messages', { model: 1 }, 'field model'],
  ['/v1/embeddings', {}, 'POST /v1/embeddings'],
  ['/../v1/messages', {}, 'POST /v1/messages, which is not under "modelUrl"'],
])('a request to %s that it cannot serve fails the target', async (path, body, cause) => {
  const { modelUrl, failures } = await route()
  expect((await post(modelUrl.replace(/\/v1$/, path), body)).ok).toBe(false)
  expect([new URL(modelUrl).hostname, failures]).toEqual(['127.0.0.1', [expect.stringContaining(cause)]])
})

const named = { type: 'function', name: 'a' }
const inChat = { type: 'function', function: { name: 'a' } }
const allowing = (config) => ({ tool_config: { function_calling_config: config } })

test.each([
  ['chat/completions', { tool_choice: 'none' }, { callable: [] }],
  ['chat/completions', { tool_choice: inChat }, { callable: ['a'], mustCall: true, maxCalls: 1 }],
  [
    'chat/completions',
    { tool_choice: { type: 'allowed_tools', allowed_tools: { mode: 'auto', tools: [inChat] } } },
    { callable: ['a'] },
  ],
  ['responses', { parallel_tool_calls: false }, { maxCalls: 1 }],
  ['responses', { tool_choice: named }, { callable: ['a'], mustCall: true, maxCalls: 1 }],
  [
    'responses',
    { tool_choice: { type: 'allowed_tools', mode: 'required', tools: [named] } },
    { callable: ['a'], mustCall: true },
  ],
  ['messages', { tool_choice: { type: 'any', disable_parallel_tool_use: true } }, { mustCall: true, maxCalls: 1 }],
  ['messages', { tool_choice: { type: 'tool', name: 'a' } }, { callable: ['a'], mustCall: true }],
  ['models/m:generateContent', allowing({ mode: 'NONE' }), { callable: [] }],
  [
    'models/m:generateContent',
    allowing({ mode: 'ANY', allowed_function_names: ['a'] }),
    { callable: ['a'], mustCall: true },
  ],
])('at %s, %j limits the calls', async (path, fields, limits) => {
  const { modelUrl, asked } = await route()
  const replied = post(`${modelUrl}/${path}`, gzipSync(JSON.stringify({ model: 'm', messages: [], ...fields })), {
    'content-encoding': 'gzip',
  })
  const { ask, answer } = await asked()
  const { callable, mustCall, maxCalls } = ask.request
  expect({ callable, mustCall, maxCalls }).toEqual(limits)
  answer({ text: 'Done.', calls: [] })
  expect((await replied).ok).toBe(true)
})

test.each([
  ['two-tools', { maxCalls: 1 }, ['lookup']],
  ['forbidden', { callable: ['lookup'] }, []],
  ['forbidden', {}, ['deploy']],
  ['tool', { tools: [] }, []],
  [undefined, { mustCall: true }, ['finish']],
  [undefined, { mustCall: true, callable: ['lookup'] }, ['lookup']],
])('the planned reply %s under %j calls %j', (planned, limits, names) => {
  expect(replyFor(planned, { tools: ['lookup', 'finish'], ...limits }, '1').calls.map(({ name }) => name)).toEqual(
    names,
  )
})

test('the path, the query, some headers and attached files are a part of the request', async () => {
  const { modelUrl, asked } = await route()
  const content = [{ type: 'file', file: { file_data: `data:text/plain;base64,${btoa('[[a]]')}` } }]
  const body = { model: 'm', messages: [{ role: 'user', content }], user: 'u' }
  const replied = post(`${modelUrl}/deployments/large/chat/completions?model=x&key=y`, body, {
    'x-model': 'z',
    'x-id': '1',
  })
  const { ask, answer } = await asked()
  expect(ask.request.settings).toEqual({
    path: '/v1/deployments/large/chat/completions',
    'query.model': 'x',
    'header.x-model': 'z',
  })
  expect(ask.request.messages[0].text).toBe('[[a]]')
  answer({ text: 'Done.', calls: [] })
  await replied
})

test('a tool in a namespace is called with it', async () => {
  const { modelUrl, asked } = await route()
  const tools = [{ type: 'namespace', name: 'crm', tools: [{ type: 'function', name: 'lookup' }] }]
  const replied = new OpenAI({ baseURL: modelUrl, apiKey: 'none' }).responses.create({ model: 'm', input: 'go', tools })
  ;(await asked()).answer({ text: '', calls: [call] })
  expect((await replied).output).toMatchObject([{ name: 'lookup', namespace: 'crm' }])
})

test("each vendor's client can list models and count tokens", async () => {
  const { modelUrl: baseURL, failures } = await route()
  const [openai, anthropic] = [OpenAI, Anthropic].map((Client) => new Client({ baseURL, apiKey: 'none' }))
  const google = new GoogleGenAI({ apiKey: 'none', httpOptions: { baseUrl: baseURL } })
  expect((await openai.models.list()).data.map(({ id }) => id)).toContain('model-small')
  expect((await anthropic.models.retrieve('model-small')).id).toBe('model-small')
  expect((await google.models.list()).page.map(({ name }) => name)).toContain('models/model-small')
  expect((await openai.responses.inputTokens.count({ model: 'm', input: 'go' })).input_tokens).toBe(1)
  expect((await anthropic.messages.countTokens({ model: 'm', messages: [] })).input_tokens).toBe(1)
  expect((await google.models.countTokens({ model: 'm', contents: 'go' })).totalTokens).toBe(1)
  await expect(openai.responses.create({ model: 'm', previous_response_id: 'resp_x' })).rejects.toMatchObject({
    code: 'previous_response_not_found',
  })
  expect(failures).toEqual([])
})

test('the MCP server names a version that it has, and answers a batch', async () => {
  const { mcpUrl, asked } = await route()
  const start = (id, protocolVersion) => ({ id, method: 'initialize', params: { protocolVersion } })
  const using = { id: 3, method: 'tools/call', params: { name: 'lookup', arguments: { note: 'x' } } }
  const replied = post(mcpUrl, [
    start(1, '2025-03-26'),
    start(2, '1999-01-01'),
    { method: 'notifications/initialized' },
    using,
  ])
  ;(await asked()).answer({ text: 'ok', failed: false })
  expect((await (await replied).json()).map(({ result }) => result.protocolVersion ?? result.content[0].text)).toEqual([
    '2025-03-26',
    '2025-11-25',
    'ok',
  ])
})
