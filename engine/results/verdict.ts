import type { Target } from '../../model/contract.ts'
import { distinctFindings } from '../../model/findings.ts'
import type { History } from '../../model/history.ts'
import { notChecked } from '../../model/not-checked.ts'
import type { Result, RuleFinding, RuleResult } from '../../model/result.ts'
import { ruleStanding } from '../../model/standing.ts'
import { RULE_SET, VERSION } from '../../model/version.ts'
import type { Traits } from '../../model/vocabulary.ts'
import { isObservable, unseenBy } from '../../properties/support/evidence.ts'
import type { Rule } from '../../properties/support/rule.ts'
import { lackOf } from '../../scenarios/reach.ts'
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
  return problems.length > 0 ||
    standings.includes('open') ||
    !rules.some(({ claimed, status }) => claimed && status !== 'does-not-apply')
    ? 'incomplete'
    : 'pass'
}

export const observable = ({ rules }: Claims, { traits }: Subject): Rule[] =>
  rules.filter((rule) => isObservable(rule, traits))

/** The rule with these findings, of which the first also stands in the fields for one. */
export function withFindings(rule: RuleResult, all: readonly RuleFinding[]): RuleResult {
  const findings = distinctFindings(all)
  const [first] = findings
  if (!first) return rule
  const { message: finding, foundIn, counterexample } = first
  return { ...rule, status: 'broken', hint: undefined, findings, finding, foundIn, counterexample }
}

const asSeen = ({ cause, input, inputId, after, message }: RuleFinding): RuleFinding => ({
  cause,
  input,
  inputId,
  after,
  message,
})

/** `confirmed` has a search's findings by rule, after their replays. One history's are taken as they were seen. */
export function resultOf(
  command: Result['command'],
  target: Subject,
  claims: Claims,
  stats: Stats,
  confirmed?: ReadonlyMap<string, RuleFinding[]>,
): Result {
  const rules = claims.rules.map((rule): RuleResult => {
    const { id, says } = rule
    const { reached = 0, reachedWithCrash = 0, findings = {} } = stats.rules[id] ?? {}
    const isReached = (command === 'check' && rule.needsCrash ? reachedWithCrash : reached) > 0
    const isSeen = isObservable(rule, target.traits)
    // A history that was recorded elsewhere does not say what its runtime can do.
    const lack = command === 'judge' ? undefined : lackOf(id, target.traits as Traits, target.crashes)
    const unbroken: RuleResult = {
      id,
      says,
      claimed: claims.claimed.has(id),
      promisedIn: claims.sources.get(id),
      status: isReached && isSeen ? 'held' : lack ? 'does-not-apply' : isSeen ? 'not-reached' : 'unobservable',
      hint: isReached ? undefined : lack,
      reached,
      reachedWithCrash,
      unseen: unseenBy(rule, target.traits),
    }
    return withFindings(unbroken, confirmed ? (confirmed.get(id) ?? []) : Object.values(findings).map(asSeen))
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

/**
 * One history, or a user's own scenarios, need not reach every rule. They pass only if they show a claimed rule to hold, reach each that
 * was named, and leave no other `doubts`.
 */
export function ofSomeHistories(
  result: Result,
  { named, rules: judged }: Pick<Claims, 'named' | 'rules'>,
  doubts: readonly string[],
): Result {
  const { rules } = result
  if (verdictOf(rules, [], false) === 'fail') return { ...result, verdict: 'fail' }
  const missed = rules.filter(
    ({ id, status }) => named.includes(id) && (status === 'not-reached' || status === 'does-not-apply'),
  )
  const problems = [
    ...result.problems,
    ...doubts,
    ...missed.map(
      ({ id }) => `${id} was not reached. For that it takes this: ${judged.find((rule) => rule.id === id)?.reached}.`,
    ),
  ]
  if (problems.length === 0 && !rules.some(({ claimed, status }) => claimed && status === 'held'))
    problems.push('No claimed rule was shown to hold. Claim one that is reached here, with --rule or --profile.')
  return { ...result, problems, verdict: verdictOf(rules, problems, false) }
}

/** The result for a target that could not even describe itself. */
export function unstarted(command: Result['command'], id: string, problem: string): Result {
  const traits = { resumes: false, shows: [] }
  const claims = { rules: [], claimed: new Set<string>(), named: [], sources: new Map() }
  return resultOf(command, { id, traits, runtime: { name: id }, crashes: 'sigkill' }, claims, {
    ...emptyStats(),
    problems: [problem],
  })
}
