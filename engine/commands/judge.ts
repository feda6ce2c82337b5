import type { Result } from '../../model/result.ts'
import { isObservable } from '../../properties/support/evidence.ts'
import { View } from '../../properties/support/view.ts'
import type { Recorded } from '../formats/history-files.ts'
import { type ClaimOptions, resolveClaims } from '../results/claims.ts'
import { countFindings, emptyStats } from '../results/stats.ts'
import { timelineOf } from '../results/timeline.ts'
import { notChecked, observable, resultOf, verdictOf } from '../results/verdict.ts'

/** The rules that the end state of a log can settle. */
const FINAL = ['rejected-never-runs', 'follows-the-model']
/** A log can show that an outcome was never committed, but not that it was committed in time. */
const ONLY_BREAKS = 'receipt-is-durable'

/** Applies the rules to what some system has recorded. With no claims given, each rule that can be judged must hold. */
export function judge({ history, isPlainLog }: Recorded, name: string, options: ClaimOptions = {}): Result {
  const subject = { id: name, traits: history.traits, runtime: { name }, crashes: 'recorded' } as const
  const judgeable = isPlainLog
    ? [FINAL[0] as string]
    : resolveClaims([])
        .rules.filter((rule) => isObservable(rule, history.traits))
        .map(({ id }) => id)
  const claims = resolveClaims(
    judgeable.map((rule) => ({ rule })),
    options,
  )
  const rules = observable(claims, subject).filter(({ id }) => !isPlainLog || FINAL.includes(id) || id === ONLY_BREAKS)
  const stats = { ...emptyStats(), scenarios: 1 }
  const view = new View(history)
  const breaks = countFindings(stats, rules, view, false)
  const result = { ...resultOf('judge', subject, claims, stats), ...timelineOf(view, breaks) }
  if (isPlainLog) {
    result.rules = result.rules.map((rule) => {
      if (rule.id === ONLY_BREAKS && rule.status === 'broken') return { ...rule, claimed: true }
      return FINAL.includes(rule.id) ? rule : { ...rule, status: 'unobservable' }
    })
  }
  if (
    !result.rules.some(({ claimed, reached }) => claimed && reached > 0) &&
    !isPlainLog &&
    view.inputs.length + view.item.length === 0
  ) {
    result.problems = ['The history holds no input, so there was nothing to judge.']
  }
  return {
    ...result,
    verdict: verdictOf(result.rules, result.problems, false),
    notChecked: notChecked(result.rules, 'recorded'),
  }
}
