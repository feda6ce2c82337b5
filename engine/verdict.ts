import type { Target } from '../model/contract.ts'
import type { Counterexample, Result, RuleResult } from '../model/result.ts'
import { isObservable, unseenBy } from '../properties/support/evidence.ts'
import type { Rule } from '../properties/support/rule.ts'
import type { Docket } from './claims.ts'
import { emptyTally, type Tally } from './tally.ts'

export type Subject = Pick<Target, 'id' | 'traits' | 'runtime' | 'crashes' | 'transitions'>

/** `isWhole` is false for one history or one shard, which need not reach every rule. */
export function verdictOf(
  rules: readonly RuleResult[],
  problems: readonly string[],
  isWhole: boolean,
): Result['verdict'] {
  const claimed = rules.filter((rule) => rule.claimed)
  if (claimed.some(({ status }) => status === 'broken')) return 'fail'
  const isOpen = ({ status, finding }: RuleResult): boolean =>
    status === 'unobservable' || (status === 'not-reached' && (isWhole || finding !== undefined))
  return problems.length > 0 || claimed.length === 0 || claimed.some(isOpen) ? 'incomplete' : 'pass'
}

export const observable = ({ rules }: Docket, { traits }: Subject): Rule[] =>
  rules.filter((rule) => isObservable(rule, traits))

export function resultOf(
  command: Result['command'],
  target: Subject,
  docket: Docket,
  tally: Tally,
  counterexamples: ReadonlyMap<string, Counterexample> = new Map(),
): Result {
  const rules = docket.rules.map((rule): RuleResult => {
    const { id, says } = rule
    const { reached = 0, reachedWithCrash = 0, first } = tally.rules[id] ?? {}
    // A break that was seen and did not recur is no finding, but the rule has not held either.
    const judged = first?.isUnconfirmed || reached === 0 ? 'not-reached' : first ? 'broken' : 'held'
    return {
      id,
      says,
      claimed: docket.claimed.has(id),
      promisedIn: docket.sources.get(id),
      status: isObservable(rule, target.traits) ? judged : 'unobservable',
      reached,
      reachedWithCrash,
      unseen: unseenBy(rule, target.traits),
      finding: first?.isUnconfirmed ? `seen, and not confirmed by a replay: ${first.message}` : first?.message,
      counterexample: counterexamples.get(id),
    }
  })
  const { scenarios, crashPoints, missed, unswept, problems } = tally
  const missing = target.transitions?.filter((id) => !tally.transitions.includes(id)) ?? []
  const total = target.transitions?.length ?? 0
  return {
    version: 1,
    command,
    target: target.id,
    runtime: target.runtime,
    node: process.versions.node,
    seed: null,
    verdict: verdictOf(rules, problems, command === 'check' || command === 'prove'),
    problems,
    scenarios,
    crashPoints,
    recoveries: crashPoints - tally.shared,
    crashes: target.crashes,
    landed: Object.fromEntries(Object.entries(tally.landed).sort()),
    fallbacks: target.traits.shows.includes('platform')
      ? Object.fromEntries(Object.entries(tally.fallbacks).sort())
      : undefined,
    missed,
    unswept,
    transitions: total > 0 && command === 'check' ? { covered: total - missing.length, total, missing } : undefined,
    rules,
  }
}

/** The result for a target that could not even describe itself. */
export function unstarted(command: Result['command'], id: string, problem: string): Result {
  const traits = {
    kinds: [],
    steer: 'none' as const,
    ids: false,
    offers: false,
    interrupts: false,
    resumes: false,
    shows: [],
  }
  const docket = { rules: [], claimed: new Set<string>(), sources: new Map() }
  return resultOf(command, { id, traits, runtime: { name: id }, crashes: 'sigkill' }, docket, {
    ...emptyTally(),
    problems: [problem],
  })
}
