/** A date or an id is one word, and so is each mark of JSON. */
const WORD = /[^\s{}[\]",;=<>()|]+|\S/g

const wordsOf = (line: string): string[] => line.match(WORD) ?? []
const linesOf = (text: string): string[] => [...new Set(text.split('\n').filter((line) => line.trim()))]

const sharedStart = (a: readonly string[], b: readonly string[]): number => {
  const at = a.findIndex((word, index) => word !== b[index])
  return at < 0 ? a.length : at
}

/** One line of an unsteered request, with the places where another such request differed from it. */
class Line {
  readonly text: string
  readonly #words: string[]
  readonly #free = new Set<number>()
  /** If the number of words has differed: how many at its start and at its end never did. */
  #fixed: [start: number, end: number] | undefined
  #mostWords: number

  constructor(text: string) {
    this.text = text
    this.#words = wordsOf(text)
    this.#mostWords = this.#words.length
  }

  /** Most of it has differed, so it would fit almost any line. */
  get isLoose(): boolean {
    const { length } = this.#words
    return 2 * ((this.#fixed ? this.#fixed[0] + this.#fixed[1] : length) - this.#free.size) < length
  }

  learn(other: string): void {
    const [own, words] = [this.#words, wordsOf(other)]
    if (own.length === words.length) {
      for (const [at, word] of own.entries()) if (word !== words[at]) this.#free.add(at)
      return
    }
    this.#mostWords = Math.max(this.#mostWords, words.length)
    const start = sharedStart(own, words)
    const end = sharedStart(own.slice(start).reverse(), words.slice(start).reverse())
    this.#fixed = [Math.min(start, this.#fixed?.[0] ?? start), Math.min(end, this.#fixed?.[1] ?? end)]
  }

  fits(other: string): boolean {
    if (this.#free.size === 0 && !this.#fixed) return other === this.text
    const [own, words] = [this.#words, wordsOf(other)]
    const [start, end] = this.#fixed ?? [own.length, 0]
    const between = words.length - start - end
    // A phrase may be twice as long as any that was seen, and has no room for orders on top of that.
    if (between < 0 || between > (this.#fixed ? 2 * (this.#mostWords - start - end) : 0)) return false
    const shift = words.length - own.length
    return own.every(
      (word, at) =>
        this.#free.has(at) || (at < start ? word === words[at] : at < own.length - end || word === words[at + shift]),
    )
  }
}

const without = (lines: readonly Line[], others: readonly Line[]): Line[] => {
  const known = new Set(others.map(({ text }) => text))
  return lines.filter(({ text }) => !known.has(text))
}

/** The first line that both have, and that does not stand at the same place among those. */
function movedIn(lines: readonly string[], before: readonly string[]): string | undefined {
  const [own, other] = [new Set(lines), new Set(before)]
  const shared = before.filter((line) => own.has(line))
  return lines.filter((line) => other.has(line)).find((line, at) => line !== shared[at])
}

/** Two texts are one text with drift if they share a line, or half of their words, or are a single value. */
function isAlike(a: readonly Line[], b: readonly Line[]): boolean {
  if (without(a, b).length < a.length) return true
  const [own, other] = [a, b].map((lines) => lines.flatMap(({ text }) => wordsOf(text))) as [string[], string[]]
  const known = new Set(other)
  return own.length + other.length === 2 || 2 * own.filter((word) => known.has(word)).length >= own.length
}

export type Difference = { how: 'gained' | 'lost' | 'moved'; line: string }

/** The texts that one part of a request had in unsteered runs. Where they differ from each other is drift. */
export class Drift {
  readonly #texts: ReadonlySet<string>
  readonly #variants: Line[][]
  /** The lines of each text, if all agree on their order. */
  readonly #orders: string[][]

  constructor(texts: readonly string[]) {
    this.#texts = new Set(texts)
    const lists = [...this.#texts].map(linesOf)
    this.#variants = lists.map((lines) => lines.map((line) => new Line(line)))
    this.#orders = lists.every((a) => lists.every((b) => movedIn(a, b) === undefined)) ? lists : []
    for (const a of this.#variants) {
      for (const b of this.#variants) {
        const [onlyA, onlyB] = [without(a, b), without(b, a)]
        if (onlyA.length !== onlyB.length || !isAlike(a, b)) continue
        for (const [at, line] of onlyA.entries()) line.learn((onlyB[at] as Line).text)
      }
    }
  }

  /** A line that none of them has, or one that all of them have and this text lacks or has elsewhere. */
  differenceOf(text: string, mayLack: (line: string) => boolean = () => false): Difference | undefined {
    if (this.#texts.has(text)) return undefined
    const lines = linesOf(text)
    const fits = (variant: Line[], index: number, at: number): boolean => {
      const line = variant[index] as Line
      return line.fits(lines[at] as string) && (!line.isLoose || (index === at && variant.length === lines.length))
    }
    const exact = new Set(this.#variants.flat().map((line) => line.text))
    const gained = lines.find(
      (line, at) =>
        !exact.has(line) && !this.#variants.some((variant) => variant.some((_, index) => fits(variant, index, at))),
    )
    if (gained !== undefined) return { how: 'gained', line: gained }
    const present = new Set(lines)
    const lacks = this.#variants.map((variant) =>
      variant.find(
        (line, index) =>
          !present.has(line.text) && !mayLack(line.text) && !lines.some((_, at) => fits(variant, index, at)),
      ),
    )
    if (!lacks.includes(undefined)) return { how: 'lost', line: (lacks[0] as Line).text }
    const [moved] = this.#orders.flatMap((other) => movedIn(lines, other) ?? [])
    return moved === undefined ? undefined : { how: 'moved', line: moved }
  }
}
