/** Numbers rows of 32-bit words, each distinct row once. A Map of strings would take ten times the memory. */
export class PackedSet {
  readonly #width: number
  #rows: Int32Array
  /** Open addressing: a row's number plus one, or 0. */
  #slots = new Int32Array(4096)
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
    let slot = this.#hash(row, 0) & (slots.length - 1)
    for (; slots[slot] !== 0; slot = (slot + 1) & (slots.length - 1)) {
      const index = (slots[slot] as number) - 1
      let word = 0
      while (word < width && rows[index * width + word] === row[word]) word++
      if (word === width) return index
    }
    for (let word = 0; word < width; word++) rows[this.size * width + word] = row[word] as number
    slots[slot] = ++this.size
    if (this.size * 2 >= slots.length) this.#grow()
    return this.size - 1
  }

  #hash(words: Int32Array, from: number): number {
    let hash = 0
    for (let word = 0; word < this.#width; word++) {
      hash = Math.imul(hash ^ (words[from + word] as number), 0x9e3779b1)
      hash ^= hash >>> 15
    }
    return hash
  }

  #grow(): void {
    const rows = new Int32Array(this.#rows.length * 2)
    rows.set(this.#rows)
    this.#rows = rows
    const slots = new Int32Array(this.#slots.length * 2)
    for (let index = 0; index < this.size; index++) {
      let slot = this.#hash(rows, index * this.#width) & (slots.length - 1)
      while (slots[slot] !== 0) slot = (slot + 1) & (slots.length - 1)
      slots[slot] = index + 1
    }
    this.#slots = slots
  }
}
