import type { Host, Port } from '../model/contract.ts'
import type { Command } from '../model/protocol.ts'
import type { Grant, Input, Receipt } from '../model/vocabulary.ts'
import type { Design } from './design.ts'
import type { Call } from './entry.ts'
import type { Session } from './session.ts'
import { type Appender, gated } from './stores/gated.ts'
import type { LogStore, Offer } from './stores/log-store.ts'

class DirectCall implements Call {
  readonly input: Input
  readonly #port: Port
  readonly #call: string

  constructor(port: Port, call: string, input: Input) {
    this.input = input
    this.#port = port
    this.#call = call
  }

  answer(answer: Receipt | string): void {
    const call = this.#call
    this.#port.tell(
      typeof answer === 'string'
        ? { type: 'error', call, message: answer }
        : { type: 'receipt', call, receipt: answer },
    )
  }
}

/** The reference runtime: sessions over one log store, driven by the commands of the adapter contract. */
export class ReferenceHost implements Host {
  readonly design: Design
  readonly store: LogStore
  readonly port: Port
  readonly append: Appender
  readonly took: Port['took']
  readonly sessions: Map<string, Session> = new Map()
  /** The callers behind the offers that this process made. An offer left by a dead host has none. */
  readonly #offerers = new Map<string, Call>()
  #offers = 0

  constructor(design: Design, store: LogStore, port: Port) {
    this.design = design
    this.store = store
    this.port = port
    this.took = (transitions) => port.took(transitions)
    this.append = gated(store, port)
  }

  command(command: Command): void {
    if (command.type === 'open') this.#open(command.session, command.grant)
    else if (command.type === 'recover') this.#recover(this.#session(command.session))
    else if (command.type === 'send') this.#send(command)
    else if (command.type === 'read') {
      const { session } = command
      this.port.tell({ type: 'log', session, by: 'reader', records: this.store.medium.read(session) })
    } else if (command.type === 'tick')
      for (const session of this.sessions.values()) session.step(() => session.send('TICK'))
  }

  reopen({ id, grant, epoch }: Session): void {
    // A host that was replaced while it wrote must not take the session back, even from a lease that has lapsed.
    if (!this.store.owns(id, epoch)) return
    this.port.tell({ type: 'interrupts', session: id, open: [] })
    this.#recover(this.#open(id, grant, epoch))
  }

  /** Leaves a call in the store, where the owner takes it as it would take its own. */
  offer(call: Call): void {
    const owner = this.#session(call.input.session)
    // Epochs are counted for each session, so without its name a dead host's offer could have the same id.
    const offer = { id: `offer-${owner.id}-${owner.epoch}-${++this.#offers}`, input: call.input }
    this.#offerers.set(offer.id, call)
    this.store.offer(owner.id, offer)
    this.#takeOffer(owner, offer)
  }

  #recover(session: Session): void {
    session.step(() => this.design.recover(session))
    for (const offer of this.store.medium.offers(session.id)) this.#takeOffer(session, offer)
  }

  #open(id: string, grant: Grant, held?: number): Session {
    const session = new this.design.Session(this, id, grant)
    this.sessions.set(id, session)
    const epoch = this.store.acquire(id, this.port.now(), held)
    if (epoch === undefined) return session
    session.epoch = epoch
    session.step(() => session.send('ACQUIRED'))
    return session
  }

  #session(id: string): Session {
    const session = this.sessions.get(id)
    if (!session) throw new Error(`session "${id}" is not open`)
    return session
  }

  #send({ call, input, via }: Extract<Command, { type: 'send' }>): void {
    const owner = this.#session(input.session)
    // A second view of the session, which never took the lease, stands for the host that does not own it.
    const session = via ? new this.design.Session(this, owner.id, owner.grant) : owner
    session.step(() => session.send('CALL', { call: new DirectCall(this.port, call, input) }))
  }

  #takeOffer(session: Session, { id, input }: Offer): void {
    if (!session.state.is('owner')) return
    const answer: Call['answer'] = (answer) => {
      // A duplicate, a conflict or an error writes nothing that would consume the offer.
      if (this.store.owns(session.id, session.epoch)) this.store.dropOffer(session.id, id)
      this.#offerers.get(id)?.answer(answer)
      this.#offerers.delete(id)
    }
    session.step(() => session.send('CALL', { call: { input, offerId: id, answer } }))
  }
}
