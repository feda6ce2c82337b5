import { damagesStore } from './faults.ts'
import type { Link } from './link.ts'

const MAX_ANSWERS = 200

/** After the faults: answer each interrupt, judge at rest, then see whether each session takes new input. */
export class Calm {
  #phase: 'answering' | 'probing' | 'reopening' | 'reprobing' = 'answering'
  #answers = 0

  /** Called each time that the target is at rest. Returns false when there is no more to do. */
  move(link: Link): boolean {
    const { world } = link
    for (const [session, open] of link.interrupts) {
      if (open.length === 0) continue
      if (++this.#answers > MAX_ANSWERS) return world.giveUp(`an interrupt was still open after ${MAX_ANSWERS} answers`)
      const answer = open[0]?.kind === 'question'
      world.send({ do: 'send', id: `answer.${this.#answers}`, kind: 'resolve', session, answer })
      return true
    }
    if (this.#phase === 'probing' && world.faults.landed.some(damagesStore)) {
      // Damage to a store often shows only when it is opened a second time, with a turn in between.
      this.#phase = 'reopening'
      world.crash('restart')
      return true
    }
    const isFirst = this.#phase === 'answering'
    if (this.#phase !== 'reopening') world.record({ type: 'rest', phase: isFirst ? 'calm' : 'end' })
    if (!isFirst && this.#phase !== 'reopening') return false
    this.#phase = isFirst ? 'probing' : 'reprobing'
    for (const session of world.stage.sessions.keys()) {
      world.send({ do: 'send', id: `probe.${session}${isFirst ? '' : '.2'}`, kind: 'prompt', session })
    }
    return true
  }
}
