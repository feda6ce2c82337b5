import { isDeepStrictEqual } from 'node:util'
import type { Input } from './vocabulary.ts'

export const idsOf = (items: readonly { id: string }[]): string[] => items.map(({ id }) => id)

/** As a store would give it back: without the fields that are undefined. */
const stored = (input: Input): unknown => JSON.parse(JSON.stringify(input))

/** An input's identity is its payload and its sender. */
export const isSameInput = (a: Input, b: Input): boolean =>
  a === b || (a.text === b.text && a.sender === b.sender && isDeepStrictEqual(stored(a), stored(b)))
