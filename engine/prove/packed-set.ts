/** Numbers rows of 32-bit words, each distinct row once. A Map of strings would take ten times the memory. */
export class PackedSet {
  readonly #width: number
  #rows: Int32Array
  /** Open addressing, in pairs: a row's number plus one, or 0; and its hash, which spares most reads of other rows. */
  #slots = new Int32Array(2 * 4096)
  size = 0

  constructor(width: number) {
    this.#width = width
    this.#rows = new Int32Array(width * 2048)
  }

  read(index: number, into: Int32Array): void {
    for (let word = 0; word < this.#width; word++) into[word] = this.#rows[index * this.#width + word] as number
  }

  /** The number of the row, which is the old size if it is new. */
  add(row: Int32Array): number {
    const width = this.#width
    const rows = this.#rows
    const slots = this.#slots
    const hash = this.#hash(row)
    let slot = (hash << 1) & (slots.length - 1)
    for (; slots[slot] !== 0; slot = (slot + 2) & (slots.length - 1)) {
      if (slots[slot + 1] !== hash) continue
      const index = (slots[slot] as number) - 1
      let word = 0
      while (word < width && rows[index * width + word] === row[word]) word++
      if (word === width) return index
    }
    for (let word = 0; word < width; word++) rows[this.size * width + word] = row[word] as number
    slots[slot] = ++this.size
    slots[slot + 1] = hash
    if (this.size * 4 >= slots.length) this.#grow()
    return this.size - 1
  }

  #hash(row: Int32Array): number {
    let hash = 0
    for (let word = 0; word < this.#width; word++) {
      hash = Math.imul(hash ^ (row[word] as number), 0x9e3779b1)
      hash ^= hash >>> 15
    }
    return hash
  }

  #grow(): void {
    const rows = new Int32Array(this.#rows.length * 2)
    rows.set(this.#rows)
    this.#rows = rows
    const old = this.#slots
    const slots = new Int32Array(old.length * 2)
    for (let from = 0; from < old.length; from += 2) {
      if (old[from] === 0) continue
      let slot = ((old[from + 1] as number) << 1) & (slots.length - 1)
      while (slots[slot] !== 0) slot = (slot + 2) & (slots.length - 1)
      slots[slot] = old[from] as number
      slots[slot + 1] = old[from + 1] as number
    }
    this.#slots = slots
  }
}
