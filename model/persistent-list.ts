/** A list that grows at its top and never changes, so each state of it shares all the rest with the one before. */
export type PersistentList<T> = { readonly top: T; readonly below: PersistentList<T> } | undefined

export const onto = <T>(below: PersistentList<T>, top: T): PersistentList<T> => ({ top, below })

export function newestIn<T>(list: PersistentList<T>, test: (item: T) => boolean): T | undefined {
  for (let rest = list; rest; rest = rest.below) if (test(rest.top)) return rest.top
  return undefined
}

/** Oldest first. */
export function listOf<T>(list: PersistentList<T>): T[] {
  const items: T[] = []
  for (let rest = list; rest; rest = rest.below) items.push(rest.top)
  return items.reverse()
}

export const without = <T>(list: PersistentList<T>, test: (item: T) => boolean): PersistentList<T> =>
  newestIn(list, test) === undefined
    ? list
    : listOf(list).reduce<PersistentList<T>>((kept, item) => (test(item) ? kept : onto(kept, item)), undefined)
