import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import getStream from 'get-stream'
import { ZodError } from 'zod'
import type { Port } from '../../../model/contract.ts'
import { messageOf } from '../../../model/errors.ts'
import { issueInWords } from '../../formats/files.ts'
import { chat } from './chat.ts'
import type { Dialect } from './dialect.ts'
import { answerMcp } from './mcp.ts'
import { messages } from './messages.ts'
import { responses } from './responses.ts'

export const MAX_BODY_BYTES = 16 * 2 ** 20
export const MAX_REQUESTS = 5000

const DIALECTS: [RegExp, Dialect][] = [
  [/\/chat\/completions$/, chat],
  [/\/responses$/, responses],
  [/\/messages$/, messages],
]

/** The host that a route belongs to. */
export interface Caller {
  relay: Port['ask']
  /** Called for each POST that is not relayed. */
  skip(): void
  fail(what: string): void
}

interface Route {
  /** Differs from one execution to the next, so it is taken out of requests before they are compared. */
  folder: string
  caller(): Caller
  requests: number
}

export interface Loopback {
  origin: string
  route(
    folder: string,
    caller: () => Caller,
  ): {
    urls: { modelUrl: string; mcpUrl: string }
    /** How each POST to it begins on the wire. */
    request: string
    close(): void
  }
}

function sendJson(response: ServerResponse, status: number, body: object): void {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body))
}

/** Clients retry a status of 500 after seconds of back-off, and give up on 400 at once. */
const refuse = (response: ServerResponse, message: string, status = 400): void =>
  sendJson(response, status, { type: 'error', error: { type: 'invalid_request_error', message } })

function answerModel(dialect: Dialect, body: { stream?: boolean }, relay: Port['ask'], response: ServerResponse): void {
  const request = dialect.read(body)
  relay({ type: 'model', request }, (reply) => {
    const id = `resp_${randomUUID()}`
    const isCut = reply.error !== undefined && reply.text !== '' && body.stream
    if (reply.error !== undefined && !isCut) return refuse(response, reply.error)
    if (!body.stream) return sendJson(response, 200, dialect.whole(reply, request.model, id))
    const events = dialect.stream(reply, request.model, id).map((event) => {
      if (typeof event === 'string') return `data: ${event}\n\n`
      return `${'type' in event ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`
    })
    response.writeHead(200, { 'content-type': 'text/event-stream' })
    // The last two events of each dialect say that the reply is whole.
    if (isCut) response.write(events.slice(0, -2).join(''), () => response.destroy())
    else response.end(events.join(''))
  })
}

async function serve(
  route: Route,
  relay: Port['ask'],
  path: string,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const dialect = DIALECTS.find(([ending]) => ending.test(path))?.[1]
  if (!dialect && !path.endsWith('/mcp')) return refuse(response, 'no such path', 404)
  if (request.method !== 'POST') return refuse(response, 'use POST', 405)
  if (++route.requests > MAX_REQUESTS) throw new Error(`more than ${MAX_REQUESTS} requests between a start and a crash`)
  const body = JSON.parse(
    (await getStream(request, { maxBuffer: MAX_BODY_BYTES })).replaceAll(route.folder, '<scratch>'),
  )
  if (dialect) return answerModel(dialect, body, relay, response)
  const answer = await answerMcp(body, relay)
  if (answer) sendJson(response, 200, answer)
  else response.writeHead(202).end()
}

async function listen(): Promise<Loopback> {
  const routes = new Map<string, Route>()
  const server = createServer((request, response) => {
    const [path = ''] = (request.url ?? '').split('?')
    const route = routes.get(path.split('/')[1] ?? '')
    // This is also the targets' proxy, and forwards nothing.
    if (!route) return refuse(response, 'steerproof lets a target reach its own model only', 403)
    let isRelayed = false
    const relay: Port['ask'] = (ask, then) => {
      isRelayed = true
      route.caller().relay(ask, then)
    }
    serve(route, relay, path, request, response)
      .finally(() => {
        if (request.method === 'POST' && !isRelayed) route.caller().skip()
      })
      .catch((error) => {
        // A request that a kill cuts off is nobody's mistake.
        if (error?.code === 'ECONNRESET') return
        const cause = error instanceof ZodError ? issueInWords(error) : messageOf(error)
        route.caller().fail(`sent a request that the scripted model cannot read (${cause})`)
        refuse(response, cause)
      })
  })
  // A reused process may take up an idle connection just as a time limit would close it.
  server.keepAliveTimeout = 0
  server.on('connection', (socket) => socket.unref())
  await once(server.unref().listen(0, '127.0.0.1'), 'listening')
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`
  return {
    origin,
    route(folder, caller) {
      const key = randomUUID()
      routes.set(key, { folder, caller, requests: 0 })
      return {
        urls: { modelUrl: `${origin}/${key}/v1`, mcpUrl: `${origin}/${key}/mcp` },
        request: `POST /${key}/`,
        close: () => void routes.delete(key),
      }
    },
  }
}

let shared: Promise<Loopback> | undefined

/** The scripted model and the tools, on loopback. Each life of a target gets a path of its own. */
export function loopback(): Promise<Loopback> {
  shared ??= listen()
  return shared
}
