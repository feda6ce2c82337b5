import { randomBytes } from 'node:crypto'
import type { AddressInfo, Server as Listener, Socket } from 'node:net'
import pg from 'pg'
import { messageOf } from '../../../model/errors.ts'
import type { Database } from './database.ts'
import { type Exchange, Relay } from './relay.ts'
import type { Server } from './server.ts'
import { CONNECT_TIMEOUT_MS } from './session.ts'
import { Statements } from './statements.ts'
import { errorResponse, type Message, message, READY, Splitter, stringsIn } from './wire.ts'

/** In the place of a protocol version. */
const CANCEL = 80_877_102
const ENCRYPT = [80_877_103, 80_877_104]
const SEND_PASSWORD = message('R', 3)
const AUTHENTICATED = message('R', 0)

/** One life. */
export interface Guest {
  database: Database
  exchange: Exchange
  relays: Set<Relay>
  isCut: boolean
}

/** All that a client may set when it connects, as options of the server. */
function optionsOf({ user, database, replication, options = '', ...settings }: Record<string, string>): string {
  const escaped = (text: string): string => text.replace(/[\\\s]/g, '\\$&')
  const named = Object.entries(settings).filter(([name]) => !name.startsWith('_pq_.'))
  return [options, ...named.map(([name, value]) => `-c ${escaped(`${name}=${value}`)}`)].join(' ')
}

function settingsIn(startup: Message): Record<string, string> {
  const strings = stringsIn(startup, Number.POSITIVE_INFINITY, 8)
  return Object.fromEntries(
    strings.flatMap((name, at) => (at % 2 === 0 && name ? [[name, strings[at + 1] ?? '']] : [])),
  )
}

/** Where a target's connections arrive. The password says whose each is, and the server's own never reaches the target. */
export class Door {
  readonly #server: Server
  readonly #port: number
  readonly #guests = new Map<string, Guest>()

  constructor(server: Server, listener: Listener) {
    this.#server = server
    this.#port = (listener.address() as AddressInfo).port
    listener.unref().on('connection', (socket) => this.#greet(socket))
  }

  admit(guest: Guest): { url: string; close(): void } {
    const password = randomBytes(12).toString('hex')
    this.#guests.set(password, guest)
    return {
      url: `postgresql://${this.#server.url.username || 'postgres'}:${password}@127.0.0.1:${this.#port}/${guest.database.name}`,
      close: () => void this.#guests.delete(password),
    }
  }

  #greet(socket: Socket): void {
    const splitter = new Splitter(false)
    const early: Message[] = []
    let hear = (first: Message): void => {
      const code = first.length >= 8 ? first.readInt32BE(4) : 0
      if (ENCRYPT.includes(code)) return void socket.write('N')
      if (code === CANCEL) return void this.#cancel(first).finally(() => socket.end())
      splitter.isStarted = true
      socket.write(SEND_PASSWORD)
      hear = (password) => {
        hear = (sent) => void early.push(sent)
        const guest = this.#guests.get(stringsIn(password, 1)[0] ?? '')
        // A life that is over hears nothing more.
        if (!guest) return
        this.#connect(socket, guest, settingsIn(first)).then(
          (relay) => {
            hear = (sent) => relay?.fromClient(sent)
            for (const sent of early) hear(sent)
          },
          (error) => guest.isCut || socket.end(errorResponse('FATAL', error.code ?? '08006', messageOf(error))),
        )
      }
    }
    socket.unref().setNoDelay()
    socket.on('error', () => {})
    socket.on('data', (chunk: Buffer) => {
      for (const sent of splitter.take(chunk)) hear(sent)
    })
  }

  async #cancel(request: Message): Promise<void> {
    const pid = request.length >= 12 ? request.readInt32BE(8) : 0
    const guest = [...this.#guests.values()].find(({ relays }) => [...relays].some((relay) => relay.pid === pid))
    await guest?.database.cancel(pid).catch(() => {})
  }

  /** The driver logs in to the server, and then hands over its socket. */
  async #connect(socket: Socket, guest: Guest, settings: Record<string, string>): Promise<Relay | undefined> {
    const { name } = guest.database
    if (settings.database !== name) {
      const why = `steerproof gives a target one database, "${name}", and it has asked for "${settings.database}"`
      throw Object.assign(new Error(why), { code: '3D000' })
    }
    const options = optionsOf(settings)
    const connectionString = this.#server.urlOf(name)
    const client = new pg.Client({ connectionString, options, connectionTimeoutMillis: CONNECT_TIMEOUT_MS })
    const greeting = [AUTHENTICATED]
    let pid = 0
    client.on('error', () => {})
    client.connection.on('parameterStatus', ({ parameterName, parameterValue }) =>
      greeting.push(message('S', parameterName, parameterValue)),
    )
    client.connection.on('backendKeyData', ({ processID }) => {
      pid = processID
    })
    await client.connect()
    const upstream = client.connection.stream.removeAllListeners('data') as Socket
    if (guest.isCut || socket.destroyed) return void upstream.destroy()
    const relay = new Relay(socket, upstream, pid, new Statements(options, this.#server.isUsers), guest.exchange)
    guest.relays.add(relay)
    socket.write(Buffer.concat([...greeting, message('K', pid, 0), READY]))
    return relay
  }
}
