// The messages are those of https://www.postgresql.org/docs/current/protocol-message-formats.html.

/** A byte for its type, its length, and its body. */
export type Message = Buffer

export const typeOf = (message: Message): string => String.fromCharCode(message[0] ?? 0)

/** The strings at the start of a body. */
export function stringsIn(message: Message, count: number, from = 5): string[] {
  const strings: string[] = []
  for (let at = from; strings.length < count && at < message.length; ) {
    const end = message.indexOf(0, at)
    if (end < 0) break
    strings.push(message.toString('utf8', at, end))
    at = end + 1
  }
  return strings
}

/** The values in a Bind. They follow two names, and a list of formats. */
export function boundValues(bind: Message): string[] {
  let at = bind.indexOf(0, bind.indexOf(0, 5) + 1) + 1
  at += 2 + 2 * bind.readUInt16BE(at) + 2
  return Array.from({ length: bind.readUInt16BE(at - 2) }, () => {
    const length = Math.max(0, bind.readInt32BE(at))
    at += 4 + length
    return bind.toString('utf8', at - length, at)
  })
}

export function message(type: string, ...parts: (string | number | Buffer)[]): Message {
  const body = parts.map((part) => {
    if (typeof part !== 'number') return typeof part === 'string' ? Buffer.from(`${part}\0`) : part
    const bytes = Buffer.alloc(4)
    bytes.writeInt32BE(part)
    return bytes
  })
  const whole = Buffer.concat([Buffer.from(type), Buffer.alloc(4), ...body])
  whole.writeInt32BE(whole.length - 1, 1)
  return whole
}

export const errorResponse = (severity: 'ERROR' | 'FATAL', code: string, text: string): Message =>
  message('E', `S${severity}`, `V${severity}`, `C${code}`, `M${text}`, '')

/** Ready for a query, and in no transaction. */
export const READY: Message = message('Z', Buffer.from('I'))

/** Cuts a stream into messages. Those that come before the start of a session have no byte for their type. */
export class Splitter {
  isStarted: boolean
  #chunks: Buffer[] = []
  #bytes = 0
  #needed = 0

  constructor(isStarted: boolean) {
    this.isStarted = isStarted
  }

  *take(chunk: Buffer): Generator<Message> {
    this.#chunks.push(chunk)
    this.#bytes += chunk.length
    if (this.#bytes < this.#needed) return
    let rest = this.#chunks.length === 1 ? chunk : Buffer.concat(this.#chunks)
    for (;;) {
      const at = this.isStarted ? 1 : 0
      this.#needed = at + (rest.length < at + 4 ? 4 : Math.max(4, rest.readUInt32BE(at)))
      if (rest.length < this.#needed) break
      yield rest.subarray(0, this.#needed)
      rest = rest.subarray(this.#needed)
    }
    this.#chunks = rest.length > 0 ? [rest] : []
    this.#bytes = rest.length
  }
}
