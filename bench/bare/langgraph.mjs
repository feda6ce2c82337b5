// One life of LangGraph with nothing of steerproof in it: open the thread, send one prompt, and say when it is answered.
const [baseURL, dataDir, content, ...entries] = process.argv.slice(2)
const [{ createAgent }, { SqliteSaver }, { ChatOpenAI }] = await Promise.all(entries.map((entry) => import(entry)))
const model = new ChatOpenAI({ model: 'm', apiKey: 'none', configuration: { baseURL } })
const agent = createAgent({ model, tools: [], checkpointer: SqliteSaver.fromConnString(`${dataDir}/db`) })
await agent.invoke({ messages: [{ role: 'user', content }] }, { configurable: { thread_id: 't' }, durability: 'sync' })
console.log('answered')
