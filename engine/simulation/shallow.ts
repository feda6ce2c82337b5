/** Whether both have the same keys, with the very same values. */
export function isShallowEqual<T extends object>(a: T | undefined, b: T | undefined): boolean {
  if (a === b) return true
  if (!a || !b) return false
  let keys = 0
  for (const key in a) {
    if (a[key] !== b[key]) return false
    keys++
  }
  return keys === Object.keys(b).length
}
