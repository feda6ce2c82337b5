// Two lives of a Temporal worker. The first approves a workflow, and stalls in two attempts at its activity.
import { createRequire } from 'node:module'

const [modules, address, codePath, life] = process.argv.slice(2)
const require = createRequire(`${modules}/index.js`)
const { NativeConnection, Worker } = require('@temporalio/worker')
const { Client } = require('@temporalio/client')

let runs = 0
async function effect() {
  console.log(`the activity ran: ${++runs}`)
  if (life !== 'first') return
  // After the retry, nothing else may run in this process, or it would take the next attempt itself.
  if (runs > 1) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)
  await new Promise(() => {})
}

const connection = await NativeConnection.connect({ address })
const { workflow } = new Client({ connection })
const taskQueue = 'confirm'
const worker = await Worker.create({ connection, taskQueue, workflowBundle: { codePath }, activities: { effect } })
worker.run()
if (life === 'first')
  await (await workflow.start('approved', { workflowId: 'killed', taskQueue })).executeUpdate('allow')
await workflow.getHandle('killed').result()
process.exit()
