import type { Socket } from 'node:net'
import type { DatabaseFault } from '../../../model/faults.ts'
import type { Statements, Transaction } from './statements.ts'
import { errorResponse, type Message, message, READY, Splitter, stringsIn, typeOf } from './wire.ts'

/** A request that has had no answer for this long is looked at, and then again. */
const WAITING_POLL_MS = 20

const SERIALIZATION_FAILURE = errorResponse('ERROR', '40001', 'could not serialize access due to concurrent update')

export interface Request {
  fault: DatabaseFault | undefined
  /** Reports the commit that it has made. `locked`: another connection must go on first. */
  captured(commit: Transaction): Promise<'committed' | 'unchanged' | 'locked'>
  /** Reports that its fault has kept it from being run. */
  refused(): Promise<void>
}

/** What the connections to one database share. */
export interface Exchange {
  /** Runs `work` while no other connection is served. */
  inTurn<T>(work: () => Promise<T>): Promise<T>
  isWaiting(pid: number): Promise<boolean>
  request(sql: string): Request
}

/**
 * One connection of a target, passed on to the server one request at a time. A request is all up to a Sync, or one simple
 * query. Its answer is kept back until the database has been captured, so no one can know of a commit that no image has.
 */
export class Relay {
  readonly pid: number
  readonly #client: Socket
  readonly #server: Socket
  readonly #statements: Statements
  readonly #exchange: Exchange
  #unsent: Message[] = []
  #answer: Message[] = []
  /** Set while a request is with the server. */
  #onReady: (() => void) | undefined
  /** The transaction that is still to be captured. */
  #ended: Transaction | undefined
  #isCopying = false
  #isCut = false
  #last: Promise<unknown> = Promise.resolve()

  constructor(client: Socket, server: Socket, pid: number, statements: Statements, exchange: Exchange) {
    this.pid = pid
    this.#client = client
    this.#server = server
    this.#statements = statements
    this.#exchange = exchange
    const splitter = new Splitter(true)
    server.on('data', (chunk: Buffer) => {
      const wasAsked = this.#onReady !== undefined
      for (const each of splitter.take(chunk)) this.#fromServer(each)
      if (!wasAsked || !this.#onReady) this.#queue(() => this.#passUnasked())
    })
    server.on('close', () => {
      this.#onReady?.()
      this.#queue(async () => void (this.#isCut || client.end(Buffer.concat(this.#answer))))
    })
    client.on('close', () => (this.#isCopying ? server.destroy() : this.#queue(async () => void server.destroy())))
  }

  fromClient(sent: Message): void {
    if (this.#isCopying) return void this.#server.write(sent)
    this.#unsent.push(sent)
    const type = typeOf(sent)
    if (!'QSFHX'.includes(type)) return
    const batch = this.#unsent.splice(0)
    this.#queue(async () => {
      const bytes = Buffer.concat(batch.map((each) => this.#statements.take(each)))
      if (type === 'H' || type === 'X') this.#server.write(bytes)
      else await this.#run(bytes)
    })
  }

  /** The client is left with a connection that says nothing, so that a process which is used again does not notice. */
  cut(): Promise<unknown> {
    this.#isCut = true
    this.#server.destroy()
    return this.#last
  }

  #queue(work: () => Promise<void>): void {
    this.#last = this.#last.then(() => (this.#isCut ? undefined : work())).catch(() => this.#drop())
  }

  #drop(): void {
    this.#server.destroy()
    this.#answer = []
    if (!this.#isCut) this.#client.destroy()
  }

  #fromServer(received: Message): void {
    this.#answer.push(received)
    const type = typeOf(received)
    if (type === 'Z') {
      this.#isCopying = false
      this.#onReady?.()
    } else if (type === 'G') {
      this.#isCopying = true
      this.#pass(this.#answer.length)
    }
  }

  #pass(count: number): void {
    if (!this.#isCut && count > 0) this.#client.write(Buffer.concat(this.#answer.splice(0, count)))
  }

  /** Notices, and what a Flush has asked for. A pipeline can commit before its Sync. */
  async #passUnasked(): Promise<void> {
    if (this.#answer.length > 0) await this.#finishInTurn(this.#exchange.request(''))
  }

  #send(bytes: Buffer): Promise<true> {
    return new Promise((resolve) => {
      this.#onReady = () => {
        this.#onReady = undefined
        resolve(true)
      }
      if (this.#server.destroyed) this.#onReady()
      else this.#server.write(bytes)
    })
  }

  async #run(bytes: Buffer): Promise<void> {
    const exchange = this.#exchange
    const unfinished = await exchange.inTurn(async () => {
      if (this.#isCut) return undefined
      const request = exchange.request(this.#statements.sql)
      if (request.fault && request.fault !== 'lost-answer') return this.#refuse(request)
      const answered = this.#send(bytes)
      // What it waits for may be another connection's next request.
      while (!(await within(WAITING_POLL_MS, answered)))
        if (await exchange.isWaiting(this.pid)) return { request, answered }
      return (await this.#finish(request)) ? undefined : { request, answered }
    })
    await unfinished?.answered.then(() => this.#finishInTurn(unfinished.request))
  }

  async #finishInTurn(request: Request): Promise<void> {
    while (!(await this.#exchange.inTurn(() => this.#finish(request))));
  }

  /** Passes the answer on, unless the database cannot be captured yet. Resolves with whether it is done. */
  async #finish(request: Request): Promise<boolean> {
    if (this.#isCut) return true
    const { length } = this.#answer
    if (this.#answer.some(endsTransaction)) this.#ended ??= this.#statements.endTransaction()
    const outcome = this.#ended && (await request.captured(this.#ended))
    if (outcome === 'locked') return false
    this.#ended = undefined
    if (outcome === 'committed' && request.fault) this.#drop()
    else this.#pass(length)
    return true
  }

  async #refuse(request: Request): Promise<undefined> {
    await this.#send(message('Q', 'ROLLBACK'))
    this.#statements.endTransaction()
    this.#answer = [SERIALIZATION_FAILURE, READY]
    await request.refused()
    if (request.fault === 'disconnect') this.#drop()
    else this.#pass(this.#answer.length)
  }
}

const endsTransaction = (received: Message): boolean =>
  received.equals(READY) || (typeOf(received) === 'C' && stringsIn(received, 1)[0] === 'COMMIT')

function within(ms: number, done: Promise<true>): Promise<boolean> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, ms, false)
    done.then(() => {
      clearTimeout(timer)
      resolve(true)
    })
  })
}
