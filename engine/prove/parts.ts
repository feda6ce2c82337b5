/** Numbers the parts of states by their content. States share most of their parts, so each is kept once. */
export class Parts {
  readonly values: unknown[] = [undefined]
  readonly #numbers = new Map<string, number>()
  /** The objects that are kept, and those that they hold. None of them changes. */
  readonly #known = new Map<object, number>()

  /** `old` is the number that this part had before the move, which most moves leave as it is. */
  numberOf(part: Record<string, unknown> | undefined, old: number): number {
    if (!part) return 0
    const before = this.values[old] as Record<string, unknown> | undefined
    let isSame = before !== undefined && Object.keys(before).length === Object.keys(part).length
    for (const name in part) isSame &&= part[name] === before?.[name]
    if (isSame) return old
    let key = ''
    for (const name in part) {
      const value = part[name]
      key += `${name}:${typeof value === 'object' && value ? (this.#known.get(value) ?? this.#number(JSON.stringify(value), value)) : value}|`
    }
    const number = this.#number(key, part)
    if (this.values[number] !== part) return number
    for (const value of Object.values(part)) {
      if (typeof value === 'object' && value && !this.#known.has(value))
        this.#known.set(value, this.#number(JSON.stringify(value), value))
    }
    return number
  }

  #number(key: string, value: object): number {
    let number = this.#numbers.get(key)
    if (number === undefined) {
      number = this.values.push(value) - 1
      this.#numbers.set(key, number)
    }
    return number
  }
}
