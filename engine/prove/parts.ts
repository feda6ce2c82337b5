import { isShallowEqual } from '../simulation/shallow.ts'
import { PackedSet } from './packed-set.ts'

type Part = Record<string, unknown>

const [ATOM, ARRAY, OBJECT] = [-1, -2, -3]

/** Numbers plain data by its content. States share most of their parts, so each is kept once. */
export class Parts {
  /** An object or array is a chain of links: the chain so far, a key, and the number of its value. */
  readonly #links = new PackedSet(3)
  readonly #link = new Int32Array(3)
  readonly #atoms = new Map<unknown, number>()
  readonly #kept = new Map<number, object>()
  /** The objects that are kept, and those that they hold. None of them changes. */
  readonly #known = new Map<object, number>()

  /** The first part that got this number. */
  get(number: number): object | undefined {
    return this.#kept.get(number)
  }

  /** `old` is the number that this part had before the move, which most moves leave as it is. */
  numberOf(part: object | undefined, old: number): number {
    if (!part) return this.#number(part)
    const before = this.#kept.get(old)
    if (before && isShallowEqual(part, before)) return old
    const number = this.#number(part)
    if (!this.#kept.has(number)) {
      this.#kept.set(number, part)
      this.#remember(part)
    }
    return number
  }

  #number(value: unknown): number {
    if (typeof value !== 'object' || value === null) {
      let number = this.#atoms.get(value)
      if (number === undefined) {
        number = this.#add(ATOM, 0, this.#atoms.size)
        this.#atoms.set(value, number)
      }
      return number
    }
    let chain = this.#known.get(value)
    if (chain !== undefined) return chain
    if (Array.isArray(value)) {
      chain = this.#add(ARRAY, 0, 0)
      for (const item of value) chain = this.#add(chain, 0, this.#number(item))
      return chain
    }
    chain = this.#add(OBJECT, 0, 0)
    for (const key in value) {
      const field = (value as Part)[key]
      if (field !== undefined) chain = this.#add(chain, this.#number(key), this.#number(field))
    }
    return chain
  }

  #remember(value: unknown): void {
    if (typeof value !== 'object' || value === null || this.#known.has(value)) return
    for (const field of Object.values(value)) this.#remember(field)
    this.#known.set(value, this.#number(value))
  }

  #add(chain: number, key: number, value: number): number {
    const link = this.#link
    link[0] = chain
    link[1] = key
    link[2] = value
    return this.#links.add(link)
  }
}
