import { readFileSync } from 'node:fs'
import { type SystemCall, textOf } from '../storage/system-calls.ts'
import { Trace } from '../storage/trace.ts'

const POLL_MS = 5
const LOOPBACK = /^(127\.|::1$|::ffff:127\.|0\.0\.0\.0$|::$)/
/** The C library asks these for the names of users. */
const NAME_SERVICES = /\/(nscd|userdb|sss)\//

/** An address and a port, or the path of a socket. */
function addressIn({ args }: SystemCall): { host: string; port?: number } | undefined {
  const text = args.join(', ')
  const host = /(?:sun_path=@?|inet_addr\(|AF_INET6, )("[^"]*")/.exec(text)?.[1]
  const port = /_port=htons\((\d+)/.exec(text)?.[1]
  return host === undefined ? undefined : { host: textOf(host), ...(port && { port: Number(port) }) }
}

function isListening(port: number): boolean {
  const row = new RegExp(`:${port.toString(16).padStart(4, '0')} 0+:0000 0A`, 'i')
  return ['tcp', 'tcp6'].some((table) => {
    try {
      return row.test(readFileSync(`/proc/net/${table}`, 'latin1'))
    } catch {
      return false
    }
  })
}

/** Where there is no namespace: reads a process's trace for the first connection to what is neither ours nor its own. */
export class ConnectionWatch {
  readonly #trace: Trace
  readonly #own: Set<number | string>
  readonly #onStray: (address: string) => void
  readonly #timer = setInterval(() => this.read(), POLL_MS).unref()

  constructor(tracePath: string, ports: readonly number[], onStray: (address: string) => void) {
    this.#trace = new Trace(tracePath, '/')
    this.#own = new Set([...ports, 0])
    this.#onStray = onStray
  }

  read(): void {
    const calls = [...this.#trace.read(Number.POSITIVE_INFINITY)].flatMap(({ call }) => call ?? [])
    for (const call of calls) {
      const isOwn = (call.name === 'bind' && call.value === 0) || call.name === 'getsockname'
      const address = isOwn && addressIn(call)
      if (address) this.#own.add(address.port ?? address.host)
    }
    for (const call of calls) {
      const address = /^(connect|send)/.test(call.name) && addressIn(call)
      if (address && this.#isStray(address, call)) this.#onStray([address.host, address.port].filter(Boolean).join(':'))
    }
  }

  dispose(): void {
    this.read()
    clearInterval(this.#timer)
    this.#trace.dispose()
  }

  /** A target may well knock at its own server before that is up. */
  #isStray({ host, port }: { host: string; port?: number }, { value }: SystemCall): boolean {
    if (port === undefined) return value === 0 && !this.#own.has(host) && !NAME_SERVICES.test(host)
    return !LOOPBACK.test(host) || (!this.#own.has(port) && (port === 53 || isListening(port)))
  }
}
