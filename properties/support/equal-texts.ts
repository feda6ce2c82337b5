import type { Sent } from './sent.ts'
import { has, RAN, REJECTION_COMMITTED, TOLD_REJECTED } from './standing.ts'

function rank(sent: Sent): number {
  if (sent.conflictAt !== undefined || has(sent.standing, TOLD_REJECTED | REJECTION_COMMITTED)) return 3
  if (has(sent.standing, RAN)) return 0
  return sent.acceptedAt === undefined ? 2 : 1
}

/** Inputs by their right to run, and among equals by the time of their call. */
class Claimants {
  readonly #ranks: Sent[][] = [[], [], [], []]
  /** How many of each rank have been taken, in the request or effect at `#at`. */
  #taken: number[] = []
  #at = -1

  add(sent: Sent): void {
    this.#ranks[rank(sent)]?.push(sent)
  }

  best(at: number): Sent | undefined {
    return this.#ranks.find(([first]) => first && first.calledAt < at)?.[0]
  }

  /** The best that has not been taken at this time. */
  take(at: number): Sent | undefined {
    if (this.#at !== at) this.#taken = [0, 0, 0, 0]
    this.#at = at
    for (const [place, taken] of this.#taken.entries()) {
      const sent = this.#ranks[place]?.[taken]
      if (!sent || sent.calledAt >= at) continue
      this.#taken[place] = taken + 1
      return sent
    }
    return undefined
  }
}

/** Inputs with equal text. Each sight of that text is taken for the one with the best right to run. */
export class EqualTexts {
  /** When the text was last seen. */
  lastSeenAt = -1
  readonly #all = new Claimants()
  readonly #bySession = new Map<string, Claimants>()

  constructor(inputs: readonly Sent[]) {
    for (const sent of inputs.toSorted((a, b) => a.calledAt - b.calledAt)) {
      const here = this.#bySession.get(sent.input.session) ?? new Claimants()
      this.#bySession.set(sent.input.session, here)
      here.add(sent)
      this.#all.add(sent)
    }
  }

  ownerAt(at: number, session: string): Sent | undefined {
    const here = this.#bySession.get(session)
    return here?.take(at) ?? here?.best(at) ?? this.#all.best(at)
  }
}
