import type { Control } from '../../model/history.ts'
import type { Grant, ModelRequest, ToolEffect } from '../../model/vocabulary.ts'
import { isRepeatOf, Precedent, type Widening, wideningsOf } from './precedent.ts'

/** One for each tool and sandbox, so that a long history is not scanned for each effect. */
const distinct = (effects: readonly ToolEffect[]): ToolEffect[] => [
  ...new Map(
    effects.map((effect) => [JSON.stringify([effect.call.name, effect.scope, effect.network]), effect]),
  ).values(),
]

/** What a session did when nobody had steered it. */
export class Unsteered {
  readonly requests: readonly ModelRequest[]
  readonly #effects: () => ToolEffect[]
  /** The tools that a restart offers by itself, and that may therefore run. */
  #offered: readonly string[] = []
  #precedent: Precedent | undefined
  #known: ToolEffect[] | undefined

  constructor(requests: readonly ModelRequest[], effects: () => ToolEffect[]) {
    this.requests = requests
    this.#effects = effects
  }

  and({ requests, effects }: Control): Unsteered {
    const both = new Unsteered([...this.requests, ...requests], () => [...this.#effects(), ...effects])
    both.#offered = requests.flatMap(({ tools }) => tools)
    return both
  }

  wideningsIn(request: ModelRequest): Widening[] {
    if (this.requests.some((other) => isRepeatOf(request, other))) return []
    this.#precedent ??= new Precedent(this.requests)
    return this.#precedent.wideningsIn(request)
  }

  wideningsOf(effect: ToolEffect, grant: Grant | undefined): Widening[] {
    const allowed = grant && this.#offered.length > 0 ? { ...grant, tools: [...grant.tools, ...this.#offered] } : grant
    return wideningsOf(effect, allowed, () => {
      this.#known ??= distinct(this.#effects())
      return this.#known
    })
  }
}
