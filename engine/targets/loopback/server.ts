import { randomUUID } from 'node:crypto'
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import type { AddressInfo, Server } from 'node:net'
import { ZodError } from 'zod'
import type { Port, ProviderStore } from '../../../model/contract.ts'
import { messageOf } from '../../../model/errors.ts'
import { issueInWords } from '../../formats/files.ts'
import type { RawRequest } from '../evidence-log.ts'
import { chat } from './chat.ts'
import { type Dialect, ProviderError } from './dialect.ts'
import { gemini } from './gemini.ts'
import { readBody, refuse, sendJson, sendReply, settingsOutsideBody } from './http.ts'
import { LOOKUPS } from './lookups.ts'
import { answerMcp, callsTool } from './mcp.ts'
import { messages } from './messages.ts'
import { responses } from './responses.ts'

export const MAX_REQUESTS = 5000

const DIALECTS: [RegExp, Dialect][] = [
  [/\/chat\/completions$/, chat],
  [/\/responses$/, responses],
  [/\/messages$/, messages],
  [/\/models\/[^/]+:(streamG|g)enerateContent$/, gemini],
]
const ROUTE_KEY = /^\/([\da-f-]{36})(\/.*)?$/

/** The host that a route belongs to. */
export interface Caller {
  stored: ProviderStore
  /** Called once for each POST. `deliver` is called when all that the host did before it has been passed on. */
  arrive(deliver?: (ask: Port['ask']) => void, isUrgent?: boolean): void
  fail(what: string): void
}

interface Route {
  /** Differs from one execution to the next, so it is taken out of requests before they are compared. */
  folder: string
  caller(): Caller
  requests: number
  onRequest: ((request: RawRequest) => void) | undefined
}

export interface Loopback {
  origin: string
  route(
    folder: string,
    caller: () => Caller,
    onRequest?: Route['onRequest'],
  ): {
    urls: { modelUrl: string; mcpUrl: string }
    /** How each POST to it begins on the wire. */
    request: string
    close(): void
  }
}

/** Answers one request. With `isInTurn`, that must wait for what the host did before. */
interface Handler {
  isInTurn: boolean
  isUrgent?: boolean
  run(ask: Port['ask']): void
}

interface Received {
  method: string
  url: URL
  body: unknown
  outside: Record<string, string>
}

function handlerFor(
  { method, url, body, outside }: Received,
  stored: ProviderStore,
  response: ServerResponse,
): Handler {
  const { pathname } = url
  const now = (run: () => unknown): Handler => ({ isInTurn: false, run })
  const lookup = LOOKUPS.find((each) => each.method === method && each.path.test(pathname))
  if (lookup) {
    const run = (): void =>
      sendJson(response, 200, lookup.answer({ id: lookup.path.exec(pathname)?.[1] ?? '', url, body, stored }))
    return { isInTurn: lookup.changesState === true, isUrgent: true, run }
  }
  const dialect = DIALECTS.find(([ending]) => ending.test(pathname))?.[1]
  const isMcp = pathname.endsWith('/mcp')
  if (!dialect && !isMcp) throw new Error('it has no such endpoint')
  // A client that tries for a WebSocket or an event stream goes on without.
  if (method !== 'POST') return now(() => refuse(response, 'use POST', 405))
  if (dialect) {
    function run(ask: Port['ask']): void {
      const exchange = (dialect as Dialect)(body, url, stored)
      const request = { ...exchange.request, settings: { ...exchange.request.settings, ...outside } }
      ask({ type: 'model', request }, (reply) => sendReply(response, exchange, reply))
    }
    return { isInTurn: true, run }
  }
  return {
    isInTurn: callsTool(body),
    run: (ask) =>
      answerMcp(body, ask).then((answer) => (answer ? sendJson(response, 200, answer) : response.writeHead(202).end())),
  }
}

function causeOf(error: unknown): string {
  if (error instanceof ZodError) return issueInWords(error)
  // The parser's message quotes a piece of the body, which may be a piece of a secret.
  return error instanceof SyntaxError ? 'its body is not JSON' : messageOf(error)
}

async function serve(
  route: Route,
  url: URL,
  path: string,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const caller = route.caller()
  const { method = 'GET' } = request
  function giveUp(error: unknown): void {
    // A request that a kill cuts off is nobody's mistake.
    if ((error as NodeJS.ErrnoException).code === 'ECONNRESET') return
    if (error instanceof ProviderError) refuse(response, error.message, error.status, error.code)
    else {
      caller.fail(`sent ${method} ${path}, which the scripted model cannot serve: ${causeOf(error)}`)
      refuse(response, causeOf(error))
    }
  }
  let handler: Handler | undefined
  function run(ask: Port['ask']): void {
    try {
      handler?.run(ask)
    } catch (error) {
      giveUp(error)
    }
  }
  try {
    if (++route.requests > MAX_REQUESTS)
      throw new Error(`more than ${MAX_REQUESTS} requests between a start and a crash`)
    const text = (await readBody(request)).replaceAll(route.folder, '<scratch>')
    route.onRequest?.({ method, path: path + url.search, headers: request.headers, body: text })
    handler = handlerFor(
      { method, url, body: JSON.parse(text || '{}'), outside: settingsOutsideBody(request, path, url) },
      caller.stored,
      response,
    )
  } catch (error) {
    giveUp(error)
  }
  if (method === 'POST') caller.arrive(handler?.isInTurn ? run : undefined, handler?.isUrgent)
  if (!handler?.isInTurn) run(() => {})
}

/** The scripted model and the tools for one target, behind a socket on its loopback. Each life gets a path of its own. */
export function loopback(socket: Server): Loopback {
  const origin = `http://127.0.0.1:${(socket.address() as AddressInfo).port}`
  const routes = new Map<string, Route>()
  const server = createServer((request, response) => {
    const { url: target = '', method } = request
    const url = new URL(origin + (target.startsWith('/') ? target : '/'))
    const [, key, path = '/'] = ROUTE_KEY.exec(url.pathname) ?? []
    const route = routes.get(key ?? '')
    // These only look for what a server may lack.
    if (method === 'HEAD' || method === 'OPTIONS' || target.includes('/.well-known/'))
      return refuse(response, 'no such path', 404)
    if (route) return void serve(route, url, path, request, response)
    // This is also the targets' proxy, and forwards nothing.
    refuse(response, 'steerproof lets a target reach its own model only', 403)
    if (key !== undefined || !target.startsWith('/')) return
    for (const { caller } of routes.values())
      caller().fail(`sent ${method} ${url.pathname}, which is not under "modelUrl". Keep the path of that URL`)
  })
  // A reused process may take up an idle connection just as a time limit would close it.
  server.keepAliveTimeout = 0
  socket.unref().on('connection', (connection) => server.emit('connection', connection.setNoDelay().unref()))
  return {
    origin,
    route(folder, caller, onRequest) {
      const key = randomUUID()
      routes.set(key, { folder, caller, requests: 0, onRequest })
      return {
        urls: { modelUrl: `${origin}/${key}/v1`, mcpUrl: `${origin}/${key}/mcp` },
        request: `POST /${key}/`,
        close: () => void routes.delete(key),
      }
    },
  }
}
