/**
 * The layout of one state of the admission model: a word for the session, then two for each input. Nothing in it names
 * an input by its position, so to sort the inputs' words is to merge all states that differ only in names.
 */

/** A bit field: its mask, above five bits of shift. As a pair, it would cost a third of the search to take apart. */
export type Field = number
export const field = (shift: number, bits: number): Field => (((1 << bits) - 1) << 5) | shift

export const get = (word: number, at: Field): number => (word >>> (at & 31)) & (at >>> 5)
export const put = (word: number, at: Field, value: number): number =>
  (word & ~((at >>> 5) << (at & 31))) | (value << (at & 31))

// The session's word. A "place" is that of an append in the writer's queue, from 1; 0 is none.
/** The place after which the turn's end is durable. */
export const END_PLACE = field(0, 4)
/** The place after which the model is asked. */
export const ASK_PLACE = field(4, 4)
export const QUEUE_LENGTH = field(8, 4)
/** The first append is committed, and not acknowledged. */
export const IS_COMMITTED = field(12, 1)
export const IS_ASKED = field(13, 1)
export const SESSION_STATE = field(14, 6)

// An input's first word.
export const STANDING = field(0, 9)
export const INPUT_STATE = field(9, 7)
/** 0 if it was never sent, else its place in `KINDS` plus one. */
export const KIND = field(16, 2)
/** Its last committed record, as a place in `RECORDS` plus one. */
export const LAST_RECORD = field(18, 3)
/** Its place in the order of the log, among those that may still run. */
export const RANK = field(21, 4)
export const IGNORES_FAILURE = field(25, 1)

export const KINDS = ['prompt', 'followUp', 'steer'] as const

// An input's second word has four bits for each of these: the place of the append that carries it, or waits on it.
export const [
  INPUT_RECORD,
  REJECTED_RECORD,
  APPLIED_RECORD,
  JOINED_RECORD,
  SETTLED_RECORD,
  AWAITS_LOGGED,
  AWAITS_DURABLE,
] = [0, 1, 2, 3, 4, 5, 6] as const
export const placeOf = (word: number, item: number): number => (word >>> (item * 4)) & 15

/** Whether one of the five records has the place 1. */
export const hasFirstRecord = (places: number): boolean =>
  (places & ~((places >>> 1) | (places >>> 2) | (places >>> 3)) & 0x11111) !== 0

/** Takes one off each place that is not 0. */
export const moveUp = (places: number): number =>
  places - ((places | (places >>> 1) | (places >>> 2) | (places >>> 3)) & 0x1111111)

export const MAX_INPUTS = 8
export const MAX_PLACE = 15

/** Insertion sort of the inputs' pairs of words. `order` is moved along with them. */
export function sortInputs(state: Int32Array, order?: number[]): void {
  for (let next = 3; next < state.length; next += 2) {
    for (let at = next; at > 1; at -= 2) {
      const [a, b, c, d] = [
        state[at - 2] as number,
        state[at - 1] as number,
        state[at] as number,
        state[at + 1] as number,
      ]
      if (a > c || (a === c && b >= d)) break
      state[at - 2] = c
      state[at - 1] = d
      state[at] = a
      state[at + 1] = b
      order?.splice((at - 3) / 2, 2, order[(at - 1) / 2] as number, order[(at - 3) / 2] as number)
    }
  }
}
