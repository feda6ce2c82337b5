import type { Sent } from './sent.ts'
import { has, RAN, REJECTION_COMMITTED, TOLD_REJECTED } from './standing.ts'

/** The ranks of the right to run, best first. */
const [APPLIED, ACCEPTED, UNSURE, REFUSED] = [0, 1, 2, 3]

function rankOf(sent: Sent): number {
  if (sent.conflictAt !== undefined || has(sent.standing, TOLD_REJECTED | REJECTION_COMMITTED)) return REFUSED
  if (has(sent.standing, RAN)) return APPLIED
  return sent.acceptedAt === undefined ? UNSURE : ACCEPTED
}

const isOver = ({ endedAt, cancelledAt }: Sent, at: number): boolean => (endedAt ?? at) < at || (cancelledAt ?? at) < at

/** The inputs of one session that have one text. The n-th sight of it in a request stays with whom it first went to. */
class Claimants {
  /** When the text was last seen here. */
  lastSeenAt = -1
  /** By rank, and in the order of their calls: those that no sight has gone to. */
  readonly #unseen: Sent[][] = [[], [], [], []]
  /** Who has each sight. One that is there twice has been doubled. */
  readonly #owners: Sent[] = []
  #sights = 0
  #at = -1

  add(sent: Sent): void {
    this.#unseen[rankOf(sent)]?.push(sent)
  }

  get first(): Sent | undefined {
    return this.#owners[0]
  }

  /** The owner of the next sight in the request or effect at this time. `orElse` has one that is too many. */
  take(at: number, orElse: () => Sent | undefined): Sent | undefined {
    if (this.#at !== at) this.#sights = 0
    this.#at = at
    // A sight that had to go to a refused input is better explained by any that has been sent since.
    const known = this.#owners[this.#sights]
    if (!known || rankOf(known) === REFUSED) {
      const owner = known ? this.#next(at, UNSURE) : (this.#next(at, REFUSED) ?? orElse())
      if (owner) this.#owners.splice(this.#sights, 0, owner)
    }
    return this.#owners[this.#sights++]
  }

  #next(at: number, worstRank: number): Sent | undefined {
    const [accepted, unsure] = this.#unseen.slice(ACCEPTED) as [Sent[], Sent[]]
    while (accepted[0] && isOver(accepted[0], at)) unsure.unshift(accepted.shift() as Sent)
    return this.#unseen.find(([first], rank) => rank <= worstRank && first && first.calledAt < at)?.shift()
  }
}

/** Inputs with equal text. Each sight of that text is taken for the one with the best right to run. */
export class EqualTexts {
  readonly #inputs: readonly Sent[]
  readonly #bySession = new Map<string, Claimants>()
  /** By session: whose text stands outside the conversation. */
  readonly #inSettings = new Map<string, Sent | undefined>()

  constructor(inputs: readonly Sent[]) {
    this.#inputs = inputs.toSorted((a, b) => a.calledAt - b.calledAt)
    for (const sent of this.#inputs) this.in(sent.input.session).add(sent)
  }

  in(session: string): Claimants {
    const claimants = this.#bySession.get(session) ?? new Claimants()
    this.#bySession.set(session, claimants)
    return claimants
  }

  /** A sight too many is of an input that its own session has not shown, or else a double. */
  ownerAt(at: number, session: string): Sent | undefined {
    const here = this.in(session)
    return here.take(at, () => {
      const called = this.#inputs.filter(({ calledAt }) => calledAt < at)
      return called.find(({ input }) => !this.in(input.session).first) ?? here.first ?? called[0]
    })
  }

  /** Text that comes to stand in the system prompt or a setting is a steer's, if one has been sent by then. */
  ownerOutsideAt(at: number, session: string): Sent | undefined {
    if (!this.#inSettings.get(session)) {
      const called = this.#inputs.filter(({ calledAt }) => calledAt < at).sort((a, b) => rankOf(a) - rankOf(b))
      const here = called.filter(({ input }) => input.session === session)
      this.#inSettings.set(session, here.find(({ input }) => input.kind === 'steer') ?? here[0] ?? called[0])
    }
    return this.#inSettings.get(session)
  }
}
