import * as z from 'zod'
import { UsageError } from '../../model/errors.ts'
import { covers, FindingKey, keyInWords } from '../../model/findings.ts'
import type { Result, RuleFinding, RuleResult } from '../../model/result.ts'
import { isWhole } from '../../model/standing.ts'
import { readJson } from '../formats/files.ts'
import { verdictOf } from './verdict.ts'

const VERSION = 2

const Entry = z.strictObject({
  rule: z.string(),
  ...FindingKey.partial().shape,
  intermittent: z.boolean().optional().describe('The suite does not show it each time.'),
  note: z.string().optional(),
})
type Entry = z.infer<typeof Entry>

export const Baseline = z.strictObject({
  version: z.literal([1, VERSION]),
  target: z.string(),
  known: z.array(Entry).describe('An entry with no `cause`, as in version 1, covers its whole rule.'),
})
export type Baseline = z.infer<typeof Baseline>

export async function loadBaseline(path: string, target: string): Promise<Baseline> {
  const baseline = await readJson(path, Baseline, 'a baseline', VERSION)
  if (baseline.target === target) return baseline
  throw new UsageError(
    `${path} is a baseline for "${baseline.target}", not for "${target}". Write one with --write-baseline.`,
  )
}

const keyOf = ({ cause, input, after = [] }: Entry): FindingKey | undefined =>
  cause === undefined ? undefined : { cause, input, after }

function isEntryFor(entry: Entry, finding: FindingKey): boolean {
  const key = keyOf(entry)
  return !!key && covers(key, finding) && covers(finding, key)
}

/** Whether the run went so far that what it did not see can be taken for fixed. */
const isComplete = (result: Result): boolean =>
  isWhole(result) &&
  result.problems.length === 0 &&
  !result.rules.some(({ claimed, status }) => claimed && (status === 'not-reached' || status === 'unobservable'))

function isStale(entry: Entry, { status, findings }: RuleResult): boolean {
  if (status !== 'broken' || !findings) return status === 'held'
  return entry.cause !== undefined && !entry.intermittent && !findings.some((finding) => isEntryFor(entry, finding))
}

function entryFor(rule: string, finding: RuleFinding, { suite }: Result, note: string | undefined): Entry {
  const { cause, input, after, message, foundIn = 0, counterexample } = finding
  const { times = 0, of = 0 } = counterexample?.recurred ?? {}
  const intermittent = times < of || foundIn >= (suite?.scenarios ?? 0) || undefined
  return { rule, cause, input, after, intermittent, note: note ?? message }
}

/** Old entries keep their notes, and stay unless a complete run shows them to be fixed or names their findings. */
export function baselineOf(result: Result, old?: Baseline): Baseline {
  let known = old?.known ?? []
  for (const rule of result.rules) {
    const own = known.filter((entry) => entry.rule === rule.id)
    const whole = own.find(({ cause }) => cause === undefined)
    const dropped = own.filter(
      (entry) => isComplete(result) && (isStale(entry, rule) || (entry === whole && rule.findings)),
    )
    const added = rule.claimed || own.length > 0 ? (rule.findings ?? []) : []
    const entries = added
      .filter((finding) => !own.some((entry) => isEntryFor(entry, finding)))
      .map((finding) => entryFor(rule.id, finding, result, whole?.note))
    // A result that was saved before findings had causes can only name the rule.
    if (rule.claimed && rule.status === 'broken' && !rule.findings && !whole)
      entries.push({ rule: rule.id, note: rule.finding })
    known = [...known.filter((entry) => !dropped.includes(entry)), ...entries]
  }
  return { version: VERSION, target: result.target, known }
}

function ruleAgainst(rule: RuleResult, entries: readonly Entry[], canBeStale: boolean): RuleResult {
  const keys = entries.map(keyOf)
  const findings = rule.findings?.map((finding) => ({
    ...finding,
    known: keys.some((key) => !key || covers(key, finding)),
  }))
  const stale = entries.filter((entry) => canBeStale && isStale(entry, rule)).map(keyOf)
  if (stale.length > 0)
    return {
      ...rule,
      findings,
      baseline: 'stale',
      stale: stale.map((key) => (key ? keyInWords(key) : 'the whole rule')),
    }
  const isKnown = rule.status === 'broken' && (findings?.every(({ known }) => known) ?? keys.includes(undefined))
  return { ...rule, findings, baseline: isKnown ? 'known' : undefined }
}

/** A known finding does not fail the run. An entry that no longer breaks does, so that it cannot hide a later bug. */
export function against(result: Result, { known }: Baseline): Result {
  const rules = result.rules.map((rule) => {
    const entries = known.filter((entry) => entry.rule === rule.id)
    return entries.length > 0 ? ruleAgainst(rule, entries, isComplete(result)) : rule
  })
  return { ...result, rules, verdict: verdictOf(rules, result.problems, isWhole(result)) }
}
