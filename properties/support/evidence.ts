import type { Evidence, Traits } from '../../model/vocabulary.ts'
import type { Rule } from './rule.ts'

export const isObservable = ({ needs }: Rule, { shows }: Traits): boolean =>
  needs.every((need) => [need].flat().some((evidence) => shows.includes(evidence)))

export const unseenBy = ({ needs, uses = [] }: Rule, { shows }: Traits): Evidence[] =>
  [...new Set([...needs.flat(), ...uses])].filter((evidence) => !shows.includes(evidence))
