import { notChecked } from '../../model/not-checked.ts'
import type { Result } from '../../model/result.ts'
import { isObservable } from '../../properties/support/evidence.ts'
import { View } from '../../properties/support/view.ts'
import type { Recorded } from '../formats/history-files.ts'
import { type ClaimOptions, resolveClaims } from '../results/claims.ts'
import { countFindings, emptyStats } from '../results/stats.ts'
import { timelineOf } from '../results/timeline.ts'
import { observable, ofSomeHistories, resultOf } from '../results/verdict.ts'

/** The rules that the end state of a log can settle. */
const FINAL = ['rejected-never-runs', 'follows-the-model']
/** A log can show that an outcome was never committed, but not that it was committed in time. */
const ONLY_BREAKS = 'receipt-is-durable'

const MAX_DOUBTS = 5
const NO_RECEIPTS = 'The log has no receipts, so a rejection that never reached it is not seen.'

/** Applies the rules to what some system has recorded. With no claims given, each rule that can be judged must hold. */
export function judge(
  { history, isPlainLog, doubts = [] }: Recorded,
  name: string,
  options: ClaimOptions = {},
): Result {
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
  const told = doubts.slice(0, MAX_DOUBTS)
  if (doubts.length > told.length) told.push(`So it is with ${doubts.length - told.length} more lines.`)
  const lacksReceipts = isPlainLog && !history.events.some(({ type }) => type === 'receipt')
  const isRejecting = result.rules.some(({ id, reached }) => id === FINAL[0] && reached > 0)
  const request = lacksReceipts && !isRejecting ? [`${NO_RECEIPTS} Give them with --receipts FILE.`] : []
  return {
    ...ofSomeHistories({ ...result, problems: told }, claims, request),
    notChecked: [...(lacksReceipts ? [NO_RECEIPTS] : []), ...notChecked(result.rules, 'recorded')],
  }
}
