import type { RuleResult } from './result.ts'

/** What a rule does to the verdict. `open` makes it incomplete; `excused` leaves it as it is. */
export type RuleStanding = 'holds' | 'fails' | 'open' | 'excused'

/** `isWhole` is false for one history or one shard, which need not reach every rule. */
export function ruleStanding({ status, claimed, baseline }: RuleResult, isWhole: boolean): RuleStanding {
  if (baseline) return baseline === 'stale' ? 'fails' : 'excused'
  if (status === 'held') return 'holds'
  if (!claimed || status === 'does-not-apply') return 'excused'
  if (status === 'broken') return 'fails'
  return status === 'unobservable' || isWhole ? 'open' : 'excused'
}
