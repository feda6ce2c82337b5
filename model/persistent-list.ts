/** A list that grows at its top and never changes, so each state of it shares all the rest with the one before. */
export type Pile<T> = { readonly top: T; readonly below: Pile<T> } | undefined

export const onto = <T>(below: Pile<T>, top: T): Pile<T> => ({ top, below })

export function newestIn<T>(pile: Pile<T>, test: (item: T) => boolean): T | undefined {
  for (let rest = pile; rest; rest = rest.below) if (test(rest.top)) return rest.top
  return undefined
}

/** Oldest first. */
export function listOf<T>(pile: Pile<T>): T[] {
  const items: T[] = []
  for (let rest = pile; rest; rest = rest.below) items.push(rest.top)
  return items.reverse()
}

export const without = <T>(pile: Pile<T>, test: (item: T) => boolean): Pile<T> =>
  newestIn(pile, test) === undefined
    ? pile
    : listOf(pile).reduce<Pile<T>>((kept, item) => (test(item) ? kept : onto(kept, item)), undefined)
