import type { Result, RuleResult } from './result.ts'

/** What a rule does to the verdict. `open` makes it incomplete; `excused` leaves it as it is. */
export type RuleStanding = 'holds' | 'fails' | 'open' | 'excused'

/** One history, one shard or a user's own scenarios need not reach every rule. A whole search must. */
export const isWhole = ({ command, shard, ownScenarios }: Result): boolean =>
  command !== 'replay' && command !== 'judge' && !shard && !ownScenarios

export function ruleStanding({ status, claimed, baseline }: RuleResult, mustBeReached: boolean): RuleStanding {
  if (baseline) return baseline === 'stale' ? 'fails' : 'excused'
  if (status === 'held') return 'holds'
  if (!claimed || status === 'does-not-apply') return 'excused'
  if (status === 'broken') return 'fails'
  return status === 'unobservable' || mustBeReached ? 'open' : 'excused'
}
