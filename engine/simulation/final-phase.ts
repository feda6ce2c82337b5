import { damagesStore } from './faults.ts'
import type { Link } from './link.ts'

const MOVES_AN_ANSWER = 10

/** After the faults: answer each interrupt, judge at rest, then see whether each session takes new input. */
export class FinalPhase {
  #probes = 0
  #isReopened = false
  /** As they were at the last probe; unset while a probe is due. */
  #poisonings: readonly string[] | undefined
  #answers = 0

  /** Whether it has sent anything. A host may say that it rests, and die of a failed write a moment later. */
  get hasBegun(): boolean {
    return this.#probes + this.#answers > 0
  }

  /** Called each time that the target is at rest. Returns false when there is no more to do. */
  move(link: Link): boolean {
    const { world } = link
    for (const [session, open] of link.interrupts) {
      if (open.length === 0) continue
      const most = world.setup.maxMoves / MOVES_AN_ANSWER
      if (++this.#answers > most) return world.giveUp('interrupts', `an interrupt was still open after ${most} answers`)
      const answer = open[0]?.kind === 'question'
      world.send({ do: 'send', id: `answer.${this.#answers}`, kind: 'resolve', session, answer })
      return true
    }
    const { poisonings } = world.progress
    if (this.#probes === 0) world.record({ type: 'rest', phase: 'calm' })
    // A probe can wake input that kills its host, and a runtime that does not resume then needs another.
    if (this.#poisonings !== poisonings) {
      this.#poisonings = poisonings
      const suffix = ++this.#probes > 1 ? `.${this.#probes}` : ''
      for (const session of world.setup.sessions.keys())
        world.send({ do: 'send', id: `probe.${session}${suffix}`, kind: 'prompt', session })
      return true
    }
    if (!this.#isReopened && world.faults.landed.some(damagesStore)) {
      // Damage to a store often shows only when it is opened a second time, with a turn in between.
      this.#isReopened = true
      this.#poisonings = undefined
      world.crash('restart')
      return true
    }
    world.record({ type: 'rest', phase: 'end' })
    return false
  }
}
