import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { accepted, defineAdapter, TOOL_PARAMETERS } from 'steerproof'

// A correct runtime on each real client. CLIENT names one. A turn takes what the last one returned, which is stored.

const apiKey = 'none'

function aiSdk(version) {
  return async ({ grant, text, run, baseURL }, messages = []) => {
    const [ai, { createOpenAI }] = await Promise.all([import(`ai${version}`), import(`ai${version}-openai`)])
    const tool = (name) => ({
      inputSchema: ai.jsonSchema(TOOL_PARAMETERS),
      execute: (args, { toolCallId }) => run(toolCallId, name, args),
    })
    const sent = [...messages, { role: 'user', content: text }]
    const { response } = ai.streamText({
      model: createOpenAI({ baseURL, apiKey })(grant.model),
      system: grant.role,
      messages: sent,
      tools: Object.fromEntries(grant.tools.map((name) => [name, tool(name)])),
      stopWhen: ai.stepCountIs(9),
    })
    return [...sent, ...(await response).messages]
  }
}

function onServer(field) {
  return async ({ grant, text, run, baseURL }, stored) => {
    const openai = new (await import('openai')).OpenAI({ baseURL, apiKey })
    const tools = grant.tools.map((name) => ({ type: 'function', name, parameters: TOOL_PARAMETERS }))
    let id = stored ?? (field === 'conversation' ? (await openai.conversations.create({})).id : undefined)
    for (let input = [{ role: 'user', content: text }]; input.length > 0; ) {
      const response = await openai.responses.create({
        model: grant.model,
        instructions: grant.role,
        tools,
        input,
        [field]: id,
      })
      if (field !== 'conversation') id = response.id
      input = []
      for (const { call_id, name, arguments: args } of response.output.filter((item) => item.call_id))
        input.push({ type: 'function_call_output', call_id, output: await run(call_id, name, JSON.parse(args)) })
    }
    return id
  }
}

const TURNS = {
  'AI SDK 5': aiSdk(5),
  'AI SDK 6': aiSdk(6),
  previous_response_id: onServer('previous_response_id'),
  conversation: onServer('conversation'),

  async LangChain({ grant, text, run, baseURL }, messages = []) {
    const { ChatOpenAI } = await import('@langchain/openai')
    const tools = grant.tools.map((name) => ({ name, description: name, schema: TOOL_PARAMETERS }))
    const model = new ChatOpenAI({ model: grant.model, apiKey, configuration: { baseURL } }).bindTools(tools, {
      parallel_tool_calls: false,
    })
    messages.push({ role: 'user', content: text })
    while (messages.at(-1).role !== 'assistant') {
      const { content, tool_calls } = await model.invoke([{ role: 'system', content: grant.role }, ...messages])
      messages.push({ role: 'assistant', content, tool_calls })
      for (const { id, name, args } of tool_calls.slice(0, 1))
        messages.push({ role: 'tool', tool_call_id: id, content: await run(id, name, args) })
    }
    return messages
  },

  async Google({ grant, text, run, baseURL }, history = []) {
    const { chats } = new (await import('@google/genai')).GoogleGenAI({ apiKey, httpOptions: { baseUrl: baseURL } })
    const functionDeclarations = grant.tools.map((name) => ({ name, parametersJsonSchema: TOOL_PARAMETERS }))
    const chat = chats.create({
      model: grant.model,
      history,
      config: { systemInstruction: grant.role, tools: [{ functionDeclarations }] },
    })
    for (let message = [{ text }]; message.length > 0; ) {
      const chunks = await chat.sendMessageStream({ message })
      message = []
      for await (const { functionCalls = [] } of chunks)
        for (const { id, name, args } of functionCalls)
          message.push({ functionResponse: { name, response: { output: await run(id, name, args) } } })
    }
    return chat.getHistory()
  },
}

export default defineAdapter({
  name: 'clients',
  traits: {
    kinds: ['prompt', 'steer'],
    steer: 'paused',
    ids: false,
    offers: false,
    interrupts: false,
    resumes: false,
    oneAtATime: true,
    shows: ['client', 'model', 'tool'],
  },
  claims: [{ rule: 'core' }],
  start({ dataDir, modelUrl: baseURL, tool }) {
    const [file, grants] = [join(dataDir, 'stored.json'), new Map()]
    const run = (id, name, args) => tool({ id, name, args: JSON.stringify(args) })
    let turn = Promise.resolve()
    return {
      open: (session, grant) => void grants.set(session, grant),
      send({ session, text }) {
        const stored = existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : undefined
        turn = TURNS[process.env.CLIENT]({ grant: grants.get(session), text, run, baseURL }, stored).then((next) => {
          writeFileSync(`${file}.new`, JSON.stringify(next))
          renameSync(`${file}.new`, file)
        })
        return accepted
      },
      idle: () => turn,
    }
  },
})
