import type { Target } from '../../model/contract.ts'
import type { History } from '../../model/history.ts'
import type { Counterexample, Result, RuleResult } from '../../model/result.ts'
import { ruleStanding } from '../../model/standing.ts'
import { RULE_SET, VERSION } from '../../model/version.ts'
import { isObservable, unseenBy } from '../../properties/support/evidence.ts'
import type { Rule } from '../../properties/support/rule.ts'
import type { Claims } from './claims.ts'
import { emptyStats, type Stats } from './stats.ts'

export type Subject = Pick<Target, 'id' | 'runtime' | 'charts'> & Pick<History, 'traits'> & Pick<Result, 'crashes'>

export function verdictOf(
  rules: readonly RuleResult[],
  problems: readonly string[],
  isWhole: boolean,
): Result['verdict'] {
  const standings = rules.map((rule) => ruleStanding(rule, isWhole))
  if (standings.includes('fails')) return 'fail'
  return problems.length > 0 || standings.includes('open') || !rules.some(({ claimed }) => claimed)
    ? 'incomplete'
    : 'pass'
}

export function notChecked(rules: readonly RuleResult[], crashes: Result['crashes']): string[] {
  const judged = rules.filter(({ status }) => status !== 'unobservable')
  const lists: [string, string[]][] = [
    ['Unobservable', rules.filter(({ status }) => status === 'unobservable').map(({ id }) => id)],
    ['Not reached', rules.filter(({ status }) => status === 'not-reached').map(({ id }) => id)],
    ['Evidence that the other rules could not see', [...new Set(judged.flatMap(({ unseen }) => unseen))]],
    ['Not tested', { simulated: ['a real process', 'power loss'], sigkill: ['power loss'], recorded: [] }[crashes]],
  ]
  return lists.filter(([, items]) => items.length > 0).map(([label, items]) => `${label}: ${items.join(', ')}.`)
}

export const observable = ({ rules }: Claims, { traits }: Subject): Rule[] =>
  rules.filter((rule) => isObservable(rule, traits))

export function resultOf(
  command: Result['command'],
  target: Subject,
  claims: Claims,
  stats: Stats,
  counterexamples: ReadonlyMap<string, Counterexample> = new Map(),
): Result {
  const rules = claims.rules.map((rule): RuleResult => {
    const { id, says } = rule
    const { reached = 0, reachedWithCrash = 0, first } = stats.rules[id] ?? {}
    // A break that was seen and did not recur is no finding, but the rule has not held either.
    const isUntried = !first && (command === 'check' && rule.needsCrash ? reachedWithCrash : reached) === 0
    const judged = first?.isUnconfirmed || isUntried ? 'not-reached' : first ? 'broken' : 'held'
    return {
      id,
      says,
      claimed: claims.claimed.has(id),
      promisedIn: claims.sources.get(id),
      status: isObservable(rule, target.traits) ? judged : 'unobservable',
      reached,
      reachedWithCrash,
      unseen: unseenBy(rule, target.traits),
      finding: first?.isUnconfirmed ? `seen, and not confirmed by a replay: ${first.message}` : first?.message,
      foundIn: command === 'check' ? first?.index : undefined,
      counterexample: counterexamples.get(id),
    }
  })
  const { scenarios, crashPoints, missed, unswept, problems } = stats
  const transitions = target.charts?.flatMap(({ edges }) => edges.map((edge) => edge.id)) ?? []
  const missing = transitions.filter((id) => !stats.transitions.includes(id))
  const total = transitions.length
  return {
    version: 1,
    command,
    target: target.id,
    runtime: target.runtime,
    steerproof: VERSION,
    ruleSet: RULE_SET,
    node: process.versions.node,
    seed: null,
    verdict: verdictOf(rules, problems, command === 'check' || command === 'prove'),
    problems,
    scenarios,
    crashPoints,
    recoveries: crashPoints - stats.shared,
    crashes: target.crashes,
    landed: Object.fromEntries(Object.entries(stats.landed).sort()),
    fallbacks: target.traits.shows.includes('platform')
      ? Object.fromEntries(Object.entries(stats.fallbacks).sort())
      : undefined,
    missed,
    unswept,
    transitions: total > 0 && command === 'check' ? { covered: total - missing.length, total, missing } : undefined,
    notChecked: notChecked(rules, target.crashes),
    rules,
    charts: target.charts && Object.assign({}, ...target.charts.map(({ outline }) => outline)),
  }
}

/** The result for a target that could not even describe itself. */
export function unstarted(command: Result['command'], id: string, problem: string): Result {
  const traits = { resumes: false, shows: [] }
  const claims = { rules: [], claimed: new Set<string>(), sources: new Map() }
  return resultOf(command, { id, traits, runtime: { name: id }, crashes: 'sigkill' }, claims, {
    ...emptyStats(),
    problems: [problem],
  })
}
