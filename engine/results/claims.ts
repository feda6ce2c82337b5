import type { Claim } from '../../model/contract.ts'
import { UsageError } from '../../model/errors.ts'
import { PROFILES, RULES } from '../../properties/index.ts'
import type { Rule } from '../../properties/support/rule.ts'

export interface ClaimOptions {
  /** Claim this profile, whatever the target claims. */
  profile?: string | undefined
  /** Judge and claim these rules only. */
  rules?: readonly string[] | undefined
}

export interface Claims {
  /** The rules to judge. */
  rules: readonly Rule[]
  /** The ids of those that must hold. */
  claimed: ReadonlySet<string>
  /** By rule: where the runtime promises it. */
  sources: ReadonlyMap<string, string>
}

function ruleNamed(id: string, orElse = ''): Rule {
  const rule = RULES.find((candidate) => candidate.id === id)
  if (!rule) throw new UsageError(`there is no rule "${id}". Run "steerproof list rules"${orElse}.`)
  return rule
}

const expand = (name: string): readonly Rule[] =>
  name === 'all'
    ? RULES
    : (PROFILES.get(name) ?? [ruleNamed(name, `, or name a profile: ${[...PROFILES.keys()].join(', ')}`)])

export function resolveClaims(claims: readonly Claim[], { profile, rules: only }: ClaimOptions = {}): Claims {
  if (profile !== undefined && !PROFILES.has(profile)) {
    throw new UsageError(`there is no profile "${profile}". Use one of: ${[...PROFILES.keys()].join(', ')}.`)
  }
  const promised = claims.flatMap(({ rule, source }) => expand(rule).map(({ id }) => ({ id, source })))
  const chosen = only?.length ? [...new Set(only)].map((id) => ruleNamed(id)) : undefined
  const claimed = profile === undefined ? (chosen ?? promised) : [...expand(profile), ...(chosen ?? [])]
  return {
    rules: profile === undefined ? (chosen ?? RULES) : RULES,
    claimed: new Set(claimed.map(({ id }) => id)),
    sources: new Map(promised.flatMap(({ id, source }) => (source ? [[id, source]] : []))),
  }
}
