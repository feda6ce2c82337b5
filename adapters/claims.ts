import type { Claim } from '../model/contract.ts'

/** From the places in a runtime's docs, each with the rules that it promises. */
export const claimsFrom = (promises: Readonly<Record<string, readonly string[]>>): Claim[] =>
  Object.entries(promises).flatMap(([source, rules]) => rules.map((rule) => ({ rule, source })))
