/** Each list of a view starts as this one. */
export const NONE: readonly never[] = []

/**
 * The list with one more item, in place unless it is empty. Most of a view's lists stay empty or hold one item, and a
 * first `push` makes room for 17.
 */
export function added<T>(list: readonly T[], item: T): readonly T[] {
  if (list.length === 0) return [item]
  ;(list as T[]).push(item)
  return list
}
