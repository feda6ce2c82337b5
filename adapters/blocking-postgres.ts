import { createRequire } from 'node:module'
import { join } from 'node:path'
import { MessageChannel, type MessagePort, receiveMessageOnPort, Worker } from 'node:worker_threads'
import { packageRoot } from '../engine/targets/own-files.ts'
import type { Query } from '../impl/stores/postgres.ts'

/** It has a connection for each number. One that has broken is made anew for the next statement. */
const DRIVER = `
  const { port, answered, driver } = require('node:worker_threads').workerData
  const { Client } = require(driver)
  const clients = new Map()
  port.on('message', async ({ connection, url, text, values }) => {
    try {
      if (!clients.has(connection)) {
        const client = new Client(url).on('error', () => clients.get(connection) === client && clients.delete(connection))
        await client.connect()
        clients.set(connection, client)
      }
      const { rows = [] } = await clients.get(connection).query({ text, values, rowMode: 'array' })
      port.postMessage({ values: rows.map(([value]) => value) })
    } catch ({ message, code, severity }) {
      if (severity !== 'ERROR') clients.delete(connection)
      port.postMessage({ error: { message, code: code ?? 'ECONNRESET' } })
    }
    Atomics.store(answered, 0, 1)
    Atomics.notify(answered, 0)
  })`

const answered = new Int32Array(new SharedArrayBuffer(4))
let driverPort: MessagePort | undefined
let connections = 0

function startDriver(): MessagePort {
  const driver = createRequire(join(packageRoot, 'package.json')).resolve('pg')
  const { port1, port2 } = new MessageChannel()
  const workerData = { port: port2, answered, driver }
  new Worker(DRIVER, { eval: true, execArgv: [], workerData, transferList: [port2] }).unref()
  return port1
}

/** The reference's store is synchronous and the driver is not, so the driver runs in a thread that this one waits for. */
export function blockingQuery(url: string): Query {
  driverPort ??= startDriver()
  const port = driverPort
  const connection = ++connections
  return (text, ...values) => {
    Atomics.store(answered, 0, 0)
    port.postMessage({ connection, url, text, values })
    while (Atomics.load(answered, 0) === 0) Atomics.wait(answered, 0, 0)
    const { values: found, error } = receiveMessageOnPort(port)?.message ?? {}
    if (error) throw Object.assign(new Error(error.message), error)
    return found
  }
}
