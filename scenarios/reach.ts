import type { Traits } from '../model/vocabulary.ts'

const steers: Need = ['the kind "steer"', ({ kinds }) => kinds.includes('steer')]

type Need = [what: string, has: (traits: Traits) => boolean]

/** The rules whose situation no scenario can bring about unless the runtime has a trait. */
const NEEDS: Readonly<Record<string, Need>> = {
  'steer-is-content': steers,
  'steer-is-user-message': steers,
  'cancelled-stays-cancelled': ['the kind "cancel"', ({ kinds }) => kinds.includes('cancel')],
  'resend-is-duplicate': ['"ids"', ({ ids }) => ids],
  'one-writer': ['"leaseMs"', ({ leaseMs }) => leaseMs !== undefined],
}

/** What the traits lack, if more time could never reach the rule. */
export function lackOf(rule: string, traits: Traits): string | undefined {
  const [what, has] = NEEDS[rule] ?? []
  return has?.(traits) === false ? `the traits lack ${what}` : undefined
}
