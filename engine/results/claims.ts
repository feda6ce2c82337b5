import type { Claim } from '../../model/contract.ts'
import { UsageError } from '../../model/errors.ts'
import { idsOf } from '../../model/identity.ts'
import { CRASH_RULES, PROFILES, RULES } from '../../properties/index.ts'
import { ownRule } from '../../properties/own-rule.ts'
import type { Rule } from '../../properties/support/rule.ts'
import { isRuleFile, loadRules } from '../formats/rule-files.ts'

export interface ClaimOptions {
  /** Claim this profile, whatever the target claims. */
  profile?: string | undefined
  /** Judge and claim these rules only: ids, paths of rule files, or what `defineRule` returns. */
  rules?: readonly (string | Rule)[] | undefined
}

export interface Claims {
  /** The rules to judge. */
  rules: readonly Rule[]
  /** The ids of those that must hold. */
  claimed: ReadonlySet<string>
  /** The ids of those that the user has named. */
  named: readonly string[]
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
    ? CRASH_RULES
    : (PROFILES.get(name) ?? [ruleNamed(name, `, or name a profile: ${[...PROFILES.keys()].join(', ')}`)])

function rulesFor(names: NonNullable<ClaimOptions['rules']>): Rule[] {
  const rules = [...new Set(names)].flatMap((name) => {
    if (typeof name !== 'string') return ownRule(name)
    return isRuleFile(name) ? loadRules(name) : ruleNamed(name, ', or give the path of a rule file')
  })
  const twice = rules.find(({ id }, at) => rules.findIndex((other) => other.id === id) < at)
  if (twice) throw new UsageError(`two rules have the id "${twice.id}". Give each its own.`)
  return rules
}

export function resolveClaims(claims: readonly Claim[], { profile, rules: only }: ClaimOptions = {}): Claims {
  if (profile !== undefined && profile !== 'all' && !PROFILES.has(profile)) {
    throw new UsageError(`there is no profile "${profile}". Use one of: ${[...PROFILES.keys()].join(', ')}, all.`)
  }
  const promised = claims.flatMap(({ rule, source }) => expand(rule).map(({ id }) => ({ id, source })))
  const chosen = only?.length ? rulesFor(only) : undefined
  const claimed = profile === undefined ? (chosen ?? promised) : [...expand(profile), ...(chosen ?? [])]
  return {
    rules: profile === undefined ? (chosen ?? RULES) : [...new Set([...RULES, ...(chosen ?? [])])],
    claimed: new Set(claimed.map(({ id }) => id)),
    named: idsOf(chosen ?? []),
    sources: new Map(promised.flatMap(({ id, source }) => (source ? [[id, source]] : []))),
  }
}
