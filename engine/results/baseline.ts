import * as z from 'zod'
import { UsageError } from '../../model/errors.ts'
import type { Result } from '../../model/result.ts'
import { RULES } from '../../properties/index.ts'
import { readJson } from '../formats/files.ts'
import { verdictOf } from './verdict.ts'

export const Baseline = z.strictObject({
  version: z.literal(1),
  target: z.string(),
  known: z.array(z.strictObject({ rule: z.enum(RULES.map(({ id }) => id)), note: z.string().optional() })),
})
export type Baseline = z.infer<typeof Baseline>

export async function loadBaseline(path: string, target: string): Promise<Baseline> {
  const baseline = await readJson(path, Baseline, 'a baseline')
  if (baseline.target === target) return baseline
  throw new UsageError(
    `${path} is a baseline for "${baseline.target}", not for "${target}". Write one with --write-baseline.`,
  )
}

/** Entries of the old baseline keep their notes, and stay unless this result shows that their rule holds. */
export function baselineOf({ target, rules }: Result, old?: Baseline): Baseline {
  const kept = old?.known.filter(({ rule }) => rules.find(({ id }) => id === rule)?.status !== 'held') ?? []
  const added = rules.filter(
    ({ id, claimed, status }) => claimed && status === 'broken' && !kept.some(({ rule }) => rule === id),
  )
  return { version: 1, target, known: [...kept, ...added.map(({ id, finding }) => ({ rule: id, note: finding }))] }
}

/** A known failure does not fail the run. An entry that no longer fails does, so that it cannot hide a later one. */
export function against(result: Result, { known }: Baseline): Result {
  const rules = result.rules.map((rule) => {
    if (!known.some((entry) => entry.rule === rule.id)) return rule
    if (rule.status === 'broken') return { ...rule, baseline: 'known' as const }
    // Another shard may still break it.
    return rule.status === 'held' && !result.shard && result.problems.length === 0
      ? { ...rule, baseline: 'stale' as const }
      : rule
  })
  return { ...result, rules, verdict: verdictOf(rules, result.problems, !result.shard) }
}
