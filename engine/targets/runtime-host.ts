import type { Port } from '../../model/contract.ts'
import { messageOf, traceOf } from '../../model/errors.ts'
import type { Command } from '../../model/protocol.ts'
import type { Input, Receipt, Traits } from '../../model/vocabulary.ts'
import type { Runtime } from './adapter.ts'

const METHODS = ['open', 'send', 'idle', 'recover', 'read', 'tick', 'run'] as const

/** Turns commands into calls of an adapter's methods. This runs in the target's process. */
export class RuntimeHost {
  readonly #runtime: Runtime
  readonly #port: Port
  readonly #takesFields: boolean
  readonly #opened = new Set<string>()
  #fields: 'read' | 'unread' | undefined
  readonly #sending = new Set<{ session: string; done: Promise<void> }>()

  constructor(runtime: Runtime, port: Port, traits: Traits) {
    const missing = METHODS.slice(0, 3).find((name) => typeof runtime[name] !== 'function')
    if (missing) throw new Error(`"start" returned no "${missing}" method`)
    // A misspelt `recover` would never be called, and the runtime would get the blame.
    const isLiteral = Object.getPrototypeOf(runtime) === Object.prototype
    const unknown = Object.keys(isLiteral ? runtime : {}).find((name) => !METHODS.some((method) => method === name))
    if (unknown) throw new Error(`"start" returned "${unknown}", which is none of ${METHODS.join(', ')}`)
    this.#runtime = runtime
    this.#port = port
    this.#takesFields = traits.fields === true
  }

  /** Resolves when the next command may follow. A send does not hold that up, or no two calls could overlap. */
  async command(command: Command): Promise<void> {
    if (command.type === 'send') this.#send(command)
    else if (command.type === 'tick') await this.#runtime.tick?.()
    else if (command.type === 'run') await this.#runtime.run?.(command.run)
    else if (command.type === 'read') await this.#read(command.session, 'reader')
    else if (command.type === 'recover') await this.#runtime.recover?.(command.session)
    else {
      await this.#runtime.open(command.session, command.grant)
      this.#opened.add(command.session)
      await this.#read(command.session, 'recovery')
    }
  }

  async settle(session: string): Promise<void> {
    const sends = [...this.#sending].filter((send) => send.session === session || !this.#opened.has(send.session))
    await Promise.all(sends.map(({ done }) => done))
    const wasUnread = this.#fields === 'unread'
    await this.#runtime.idle(session)
    if (wasUnread && this.#fields === 'unread' && this.#opened.size === 1)
      throw new Error('its traits have "fields", and nothing read "input.fields" by the end of the turn. Pass them on')
  }

  async #read(session: string, by: 'reader' | 'recovery'): Promise<void> {
    if (this.#runtime.read) this.#port.tell({ type: 'log', session, by, records: await this.#runtime.read(session) })
  }

  /** A steer whose fields the adapter drops could widen nothing, and the rule on that would hold for no reason. */
  async #handOver(input: Input, via: 'offer' | undefined): Promise<Receipt> {
    // A cancel can take a steer away before anything has looked at it.
    if (input.kind === 'cancel') this.#fields = 'read'
    const { fields } = input
    if (!fields || !this.#takesFields) return this.#runtime.send(input, via)
    const read = (): Input['fields'] => {
      this.#fields = 'read'
      return fields
    }
    const receipt = await this.#runtime.send(Object.defineProperty({ ...input }, 'fields', { get: read }), via)
    if (receipt.status !== 'rejected') this.#fields ??= 'unread'
    return receipt
  }

  #send({ call, input, via }: Extract<Command, { type: 'send' }>): void {
    const done = this.#handOver(input, via)
      .then((receipt) => this.#port.tell({ type: 'receipt', call, receipt }))
      .catch((error) => this.#port.tell({ type: 'error', call, message: messageOf(error), stack: traceOf(error) }))
      .finally(() => this.#sending.delete(send))
    const send = { session: input.session, done }
    this.#sending.add(send)
  }
}
