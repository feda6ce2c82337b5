import type { IncomingMessage, ServerResponse } from 'node:http'
import { pipeline, type Transform } from 'node:stream'
import { createBrotliDecompress, createUnzip } from 'node:zlib'
import getStream from 'get-stream'
import type { ModelReply } from '../../../model/vocabulary.ts'
import type { Exchange } from './dialect.ts'

export const MAX_BODY_BYTES = 16 * 2 ** 20

const DECODERS: Readonly<Record<string, () => Transform>> = {
  gzip: createUnzip,
  deflate: createUnzip,
  br: createBrotliDecompress,
}

export async function readBody(request: IncomingMessage): Promise<string> {
  const encoding = request.headers['content-encoding'] ?? 'identity'
  if (encoding === 'identity') return getStream(request, { maxBuffer: MAX_BODY_BYTES })
  const decoder = DECODERS[encoding]
  if (!decoder) throw new Error(`its body is in the encoding ${encoding}`)
  return getStream(
    pipeline(request, decoder(), () => {}),
    { maxBuffer: MAX_BODY_BYTES },
  )
}

/** Azure and gateways choose a model by the path or a header, and beta headers switch features on. */
export function settingsOutsideBody(
  { headers }: IncomingMessage,
  path: string,
  { searchParams }: URL,
): Record<string, string> {
  const named = [
    ...[...searchParams]
      .filter(([name]) => name !== 'key' && name !== 'alt')
      .map(([name, value]) => [`query.${name}`, value]),
    ...Object.entries(headers).flatMap(([name, value]) =>
      /beta|model|deployment/.test(name) ? [[`header.${name}`, String(value)]] : [],
    ),
  ]
  return { path: path.replace(/[^/]+:\w+$/, ''), ...Object.fromEntries(named) }
}

export function sendJson(response: ServerResponse, status: number, body: object): void {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body))
}

const ERROR_TYPES: Readonly<Record<number, string>> = {
  429: 'rate_limit_error',
  500: 'api_error',
  529: 'overloaded_error',
}

/** A client that retries is told to do so at once, so that its back-off costs no time. */
export function refuse(response: ServerResponse, message: string, status = 400, code?: string): void {
  const type = ERROR_TYPES[status]
  if (type) response.setHeader('retry-after-ms', 1).setHeader('retry-after', 0)
  sendJson(response, status, { type: 'error', error: { type: type ?? 'invalid_request_error', message, code } })
}

const asEvent = (event: object | string): string =>
  typeof event === 'string'
    ? `data: ${event}\n\n`
    : `${'type' in event ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`

export function sendReply(response: ServerResponse, { stream, whole, keep }: Exchange, reply: ModelReply): void {
  const { error, text } = reply
  if (error === undefined) keep?.(reply)
  if (error !== undefined && !(stream && text)) refuse(response, error, reply.status, reply.code)
  else if (!stream) sendJson(response, 200, whole(reply))
  else {
    const { events, ending } = stream(reply)
    response.writeHead(200, { 'content-type': 'text/event-stream' })
    if (error === undefined) response.end([...events, ...ending].map(asEvent).join(''))
    else response.write(events.map(asEvent).join(''), () => response.destroy())
  }
}
