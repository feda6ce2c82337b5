import fc from 'fast-check'

const ALWAYS = 1000

/** A value this share of the time. It shrinks to none. */
export const sometimes = <T>(share: number, arbitrary: fc.Arbitrary<T>): fc.Arbitrary<T | undefined> =>
  fc.oneof(
    { withCrossShrink: true },
    { arbitrary: fc.constant(undefined), weight: ALWAYS - Math.round(share * ALWAYS) },
    { arbitrary, weight: Math.round(share * ALWAYS) },
  )

/** One of the options this share of the time. To list one twice makes it twice as likely. */
export const maybe = <const T>(share: number, ...options: readonly T[]): fc.Arbitrary<T | undefined> =>
  options.length > 0 ? sometimes(share, fc.constantFrom(...options)) : fc.constant(undefined)

/** A feature that is always in play crowds out those that it hides, so each scenario has only some (swarm testing). */
export const some = <const T>(share: number, ...options: readonly T[]): fc.Arbitrary<T[]> =>
  fc.tuple(...options.map((option) => maybe(share, option))).map((all) => all.filter((each) => each !== undefined))

export const joined = <T>(...lists: fc.Arbitrary<readonly T[]>[]): fc.Arbitrary<T[]> =>
  fc.tuple(...lists).map((all) => all.flat() as T[])

export const upTo = <T>(maxLength: number, arbitrary: fc.Arbitrary<T>, minLength = 1): fc.Arbitrary<T[]> =>
  fc.array(arbitrary, { minLength, maxLength, size: 'max' })

/** A scenario is saved and shown, so it has no field without a value. */
export const defined = <T extends object>(fields: T): T =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as T
