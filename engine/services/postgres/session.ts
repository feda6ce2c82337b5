import type { Socket } from 'node:net'
import pg from 'pg'

export const CONNECT_TIMEOUT_MS = 30_000

/** A connection of the engine's own. It keeps this process alive only while a query is under way. */
export class Session {
  readonly #client: pg.Client
  #last: Promise<unknown> | undefined
  #queries = 0

  constructor(connectionString: string, name: string) {
    this.#client = new pg.Client({
      connectionString,
      application_name: name,
      connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    })
    // The next query fails too, and is where that is reported.
    this.#client.on('error', () => {})
  }

  get #socket(): Socket {
    return this.#client.connection.stream as Socket
  }

  async query<Row extends object>(query: string | pg.QueryConfig): Promise<Row[]> {
    this.#queries++
    this.#socket.ref()
    const result = (this.#last ?? this.#client.connect()).then(() => this.#client.query<Row>(query))
    this.#last = result.catch(() => {})
    try {
      return (await result).rows
    } finally {
      if (--this.#queries === 0) this.#socket.unref()
    }
  }

  end(): Promise<void> {
    this.#socket.ref()
    return this.#client.end()
  }
}
