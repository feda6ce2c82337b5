import type fc from 'fast-check'

/** fast-check's seeded source of randomness, in the few forms that scenarios need. */
export class RandomChoices {
  readonly #random: fc.Random

  constructor(random: fc.Random) {
    this.#random = random
  }

  upTo(max: number): number {
    return this.#random.nextInt(0, max)
  }

  chance(share: number): boolean {
    return this.#random.nextDouble() < share
  }

  pick<T>(options: readonly T[]): T {
    return options[this.upTo(options.length - 1)] as T
  }

  /** A feature that is always in play crowds out those that it hides, so each scenario has only some (swarm testing). */
  some<T>(options: readonly T[], share: number): T[] {
    return options.filter(() => this.chance(share))
  }
}
