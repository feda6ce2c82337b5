import pLimit from 'p-limit'
import type { Obstacle } from '../../../model/contract.ts'
import { messageOf } from '../../../model/errors.ts'
import type { DatabaseFault } from '../../../model/faults.ts'
import type { FileChange } from '../../../model/history.ts'
import type { Network } from '../../targets/network.ts'
import type { Access, Observer, Service, State, Store } from '../service.ts'
import { type Database, Databases } from './database.ts'
import { Door, type Guest } from './door.ts'
import { EMPTY_IMAGE, type Image } from './image.ts'
import type { Request } from './relay.ts'
import { LOCK_NOT_AVAILABLE } from './schema.ts'
import { server } from './server.ts'
import { withoutValues } from './statements.ts'

/** The lock's holder may be waiting for the very answer that is kept back. Each try waits 20 ms. */
const MAX_LOCKED_TRIES = 250

function changeBetween(before: Image, after: Image): FileChange {
  const changes = after.changesSince(before)
  return {
    file: `postgres:${after.schema === before.schema ? changes.map(({ table }) => table.label).join('+') : 'schema'}`,
    change: 'commit',
    inputs: [...new Set(changes.flatMap(({ inputs }) => inputs))],
  }
}

/** The database of one site. */
class PostgresStore implements Store {
  readonly #databases: Databases
  readonly #door: Door
  readonly #inTurn = pLimit(1)
  /** By their text: how many requests there have been in this move. */
  readonly #requests = new Map<string, number>()
  #trap: (Extract<Obstacle, { request: string }> & { fault: DatabaseFault }) | undefined
  #database: Database | undefined

  constructor(databases: Databases, door: Door) {
    this.#databases = databases
    this.#door = door
  }

  async restore(state: State | undefined): Promise<State> {
    await this.close()
    this.#database = await this.#databases.take((state as Image | undefined) ?? EMPTY_IMAGE)
    return this.#database.image
  }

  capture(): Promise<State> {
    return this.#inTurn(() => (this.#database as Database).capture())
  }

  async admit(observer: Observer): Promise<Access> {
    const database = this.#database as Database
    const guest: Guest = {
      database,
      exchange: {
        inTurn: this.#inTurn,
        isWaiting: (pid) => database.isWaiting(pid),
        request: (sql) => this.#request(withoutValues(sql), database, observer),
      },
      relays: new Set(),
      isCut: false,
    }
    const { url, close } = this.#door.admit(guest)
    async function cut(): Promise<void> {
      guest.isCut = true
      close()
      const relays = [...guest.relays]
      await Promise.all(relays.map((relay) => relay.cut()))
      await database.terminate(relays.map(({ pid }) => pid))
    }
    return { given: { postgresUrl: url }, cut }
  }

  beginMove(): void {
    this.#requests.clear()
    this.#trap = undefined
  }

  obstruct(obstacle: Obstacle, fault: DatabaseFault): void {
    if ('request' in obstacle) this.#trap = { ...obstacle, fault }
  }

  async close(): Promise<void> {
    const database = this.#database
    this.#database = undefined
    await database?.capture().then(
      () => this.#databases.giveBack(database),
      () => this.#databases.drop(database),
    )
  }

  #request(request: string, database: Database, observer: Observer): Request {
    const nth = (this.#requests.get(request) ?? 0) + 1
    this.#requests.set(request, nth)
    const trap = this.#trap?.request === request && this.#trap.nth === nth ? this.#trap : undefined
    let lockedTries = 0
    return {
      fault: trap?.fault,
      refused: () =>
        observer.committed({
          change: { file: trap?.file ?? '', change: 'commit', failed: true },
          state: database.image,
        }),
      async captured(commit) {
        const before = database.image
        const state = await database.capture(commit).catch((error) => {
          if (error.code === LOCK_NOT_AVAILABLE && ++lockedTries < MAX_LOCKED_TRIES) return undefined
          observer.lostTrack(`its database could not be read after a commit (${messageOf(error)})`)
          return before
        })
        if (!state) return 'locked'
        if (state.schema.unheld) observer.lostTrack(`its database has ${state.schema.unheld}, which no image holds`)
        if (state === before) return 'unchanged'
        const change = { ...changeBetween(before, state), ...(trap && { unanswered: true }) }
        await observer.committed({ change, state, obstacle: { request, nth, file: change.file } })
        return 'committed'
      },
    }
  }
}

/** Postgres for one target, which reaches it through a socket in its own network. */
export async function postgresFor(network: Network): Promise<Service> {
  const running = await server()
  const [databases, door] = [new Databases(running), new Door(running, await network.listen())]
  return { knowsSyncs: true, storeAt: () => new PostgresStore(databases, door) }
}
