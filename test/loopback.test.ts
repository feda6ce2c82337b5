import Anthropic from '@anthropic-ai/sdk'
import OpenAI from 'openai'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { loopback } from '../engine/targets/loopback/server.ts'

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
}

async function route() {
  const [asks, failures] = [[], []]
  const caller = { skip() {}, relay: (ask, answer) => asks.push({ ask, answer }), fail: (what) => failures.push(what) }
  const { urls, close } = (await loopback()).route('/the/site', () => caller)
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
        messages: [
          { role: 'user', text: 'go' },
          { role: 'assistant', text: '', calls: [{ id: 'old', name: 'lookup', args: '{}' }] },
          { role: 'user', text: 'steer' },
          { role: 'tool', text: 'ok', callId: 'old' },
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

test('it listens on loopback, serves only its routes, and fails a target whose request it cannot read', async () => {
  const { modelUrl, failures } = await route()
  expect(new URL(modelUrl).hostname).toBe('127.0.0.1')
  expect((await fetch(new URL('/v1/messages', modelUrl), { method: 'POST' })).status).toBe(403)
  expect((await fetch(`${modelUrl}/messages`, { method: 'POST', body: '{"model":1}' })).status).toBe(400)
  expect(failures).toEqual([expect.stringContaining('field model')])
})
