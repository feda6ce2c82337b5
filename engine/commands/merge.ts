import { isDeepStrictEqual } from 'node:util'
import { UsageError } from '../../model/errors.ts'
import { notChecked, otherLimits } from '../../model/not-checked.ts'
import type { Result, RuleResult } from '../../model/result.ts'
import { verdictOf, withFindings } from '../results/verdict.ts'

const total = <T>(parts: readonly T[], of: (part: T) => number): number =>
  parts.reduce((sum, part) => sum + of(part), 0)

function addCounts(parts: readonly (Record<string, number> | undefined)[]): Record<string, number> {
  const keys = [...new Set(parts.flatMap((part) => Object.keys(part ?? {})))].sort()
  return Object.fromEntries(keys.map((key) => [key, total(parts, (part) => part?.[key] ?? 0)]))
}

/** A break outweighs a rule that held, and of each finding the lowest-numbered scenario tells the story. */
function mergeRule(parts: RuleResult[]): RuleResult {
  const weight = ({ status, reached }: RuleResult): number =>
    status === 'broken' ? 2 : status === 'held' ? 1 : Math.sign(reached) / 2
  const [first] = parts.toSorted((a, b) => weight(b) - weight(a) || (a.foundIn ?? 0) - (b.foundIn ?? 0))
  const { baseline: _, ...rule } = first as RuleResult
  const reached = total(parts, (part) => part.reached)
  const reachedWithCrash = total(parts, (part) => part.reachedWithCrash)
  const findings = parts.flatMap((part) => part.findings ?? []).map(({ known: _, ...finding }) => finding)
  return withFindings({ ...rule, reached, reachedWithCrash }, findings)
}

const mergeReuse = (parts: NonNullable<Result['reuse']>[]): Result['reuse'] =>
  parts[0] && {
    executions: total(parts, ({ executions }) => executions),
    audits: total(parts, ({ audits }) => audits),
    refuted: parts.find(({ refuted }) => refuted)?.refuted,
  }

/** What shards of one search have in common. */
const settingsOf = (result: Result): Record<string, unknown> => ({
  target: result.target,
  runtime: result.runtime,
  'steerproof version': [result.steerproof, result.ruleSet],
  seed: result.seed,
  'suite version': result.suite?.version,
  'view of the writes': result.writes,
  bounds: result.bounds,
  'number of shards': result.shard?.count,
  rules: result.rules.map(({ id, claimed }) => [id, claimed]),
})

/** A shard whose target never started knows nothing but that. */
const hasSearched = ({ bounds, problems }: Result): boolean => bounds !== undefined || problems.length === 0

export function merge(results: readonly Result[], names: readonly string[] = []): Result {
  const nameOf = (at: number): string => names[at] ?? `result ${at + 1}`
  const shards = results.filter(hasSearched)
  const first = shards[0] ?? results[0]
  if (!first) throw new UsageError('there is nothing to merge. Give the result of each shard.')
  const seen = new Set<number>()
  for (const [at, result] of results.entries()) {
    if (!hasSearched(result)) continue
    if (!result.shard) throw new UsageError(`${nameOf(at)} is not the result of a shard. Make it with "check --shard".`)
    const differing = Object.entries(settingsOf(result)).find(
      ([key, value]) => !isDeepStrictEqual(value, settingsOf(first)[key]),
    )
    if (differing)
      throw new UsageError(
        `${nameOf(at)} differs from the first shard in its ${differing[0]}. Merge the shards of one run.`,
      )
    if (seen.has(result.shard.index))
      throw new UsageError(`${nameOf(at)} is shard ${result.shard.index} again. Give each shard once.`)
    seen.add(result.shard.index)
  }
  const count = first.shard?.count ?? 1
  const absent = Array.from({ length: count }, (_, at) => at + 1).filter((index) => !seen.has(index))
  const problems = [
    ...new Set(results.flatMap((result) => result.problems)),
    ...absent.map((index) => `Shard ${index}/${count} is missing.`),
  ]
  const rules = first.rules.map((_, at) => mergeRule(shards.map((shard) => shard.rules[at] as RuleResult)))
  const missing =
    first.transitions?.missing.filter((id) => shards.every(({ transitions }) => transitions?.missing.includes(id))) ??
    []
  const { shard: _, ...common } = first
  const counts = (['scenarios', 'crashPoints', 'recoveries', 'missed', 'unswept'] as const).map((key) => [
    key,
    total(shards, (shard) => shard[key]),
  ])
  return {
    ...common,
    ...Object.fromEntries(counts),
    verdict: verdictOf(rules, problems, true),
    problems,
    suite: first.suite && {
      ...first.suite,
      scenarios: total(shards, ({ suite }) => suite?.scenarios ?? 0),
      complete: absent.length === 0 && shards.every(({ suite }) => suite?.complete),
    },
    seconds: first.seconds && total(shards, ({ seconds = 0 }) => seconds),
    reuse: mergeReuse(shards.flatMap(({ reuse }) => reuse ?? [])),
    landed: addCounts(shards.map(({ landed }) => landed)),
    fallbacks: first.fallbacks && addCounts(shards.map(({ fallbacks }) => fallbacks)),
    transitions: first.transitions && {
      ...first.transitions,
      covered: first.transitions.total - missing.length,
      missing,
    },
    notChecked: [...notChecked(rules, first.crashes), ...new Set(shards.flatMap(otherLimits))],
    rules,
  }
}
