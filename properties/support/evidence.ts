import type { Evidence, Traits } from '../../model/vocabulary.ts'
import type { Rule } from './rule.ts'

export const isObservable = ({ needs }: Rule, { shows }: Pick<Traits, 'shows'>): boolean =>
  needs.every((need) => [need].flat().some((evidence) => shows.includes(evidence)))

export const unseenBy = ({ needs, uses = [] }: Rule, { shows }: Pick<Traits, 'shows'>): Evidence[] =>
  [...new Set([...needs.flat(), ...uses])].filter((evidence) => !shows.includes(evidence))
