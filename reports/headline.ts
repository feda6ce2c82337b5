import { idsOf } from '../model/identity.ts'
import type { Result, RuleResult } from '../model/result.ts'
import { counted } from './words.ts'

const isKnown = (findings: RuleResult['findings'], baseline: RuleResult['baseline']): boolean =>
  baseline === 'known' || findings?.every(({ known }) => known) === true

export function verdictInWords(result: Result): string {
  const { verdict, rules, problems, command, notLanded = [], writes } = result
  const countOf = (test: (rule: RuleResult) => boolean): number => rules.filter(test).length
  const held = countOf(({ claimed, status }) => claimed && status === 'held')
  const broken = countOf(
    ({ claimed, status, baseline, findings }) => claimed && status === 'broken' && !isKnown(findings, baseline),
  )
  const stale = rules.reduce((sum, rule) => sum + (rule.baseline === 'stale' ? (rule.stale?.length ?? 1) : 0), 0)
  const ruledOut = countOf(({ claimed, status }) => claimed && status === 'does-not-apply')
  const known = countOf(({ baseline }) => baseline === 'known')
  const unclaimed = unclaimedBreaks(result).length
  const parts = [
    broken > 0 && `${counted(broken, 'claimed rule')} broke`,
    stale > 0 && `${counted(stale, 'entry', 'entries')} of the baseline no longer broke`,
    verdict === 'pass' &&
      (held > 0 || known === 0) &&
      (command === 'prove'
        ? `${counted(held, 'rule')} proved within these bounds`
        : `${counted(held, 'claimed rule')} held`),
    ruledOut > 0 && `${counted(ruledOut, 'claimed rule does', 'claimed rules do')} not apply`,
    writes === 'unseen' && 'writes were not seen, so no crash fell between two of them',
    problems.length > 0 &&
      (command === 'replay' || command === 'judge' || result.ownScenarios
        ? 'something was not tested'
        : 'the run did not finish its work'),
    notLanded.length > 0 && `${counted(notLanded.length, 'fault')} could not be injected as saved`,
    known > 0 && `${counted(known, 'rule')} broke only as the baseline says`,
    unclaimed > 0 && `${counted(unclaimed, 'unclaimed rule')} broke`,
  ]
  if (verdict === 'incomplete' && problems.length === 0) {
    const open = countOf(({ claimed, status }) => claimed && (status === 'not-reached' || status === 'unobservable'))
    parts.unshift(
      open > 0
        ? `${counted(open, 'claimed rule')} could not be checked`
        : 'no rule that applies is claimed; name some with --profile or --rule',
    )
  }
  return parts.filter(Boolean).join('; ')
}

const unclaimedBreaks = ({ rules }: Result): string[] =>
  idsOf(rules.filter(({ claimed, status, baseline }) => !claimed && status === 'broken' && !baseline))

function testedInWords({ command, scenarios, crashPoints, unswept, states, swept, rules }: Result): string {
  const judged = `${rules.filter(({ status }) => status === 'held' || status === 'broken').length} of ${counted(rules.length, 'rule')}`
  if (command === 'prove') return `Searched ${counted(states ?? 0, 'state')}.`
  if (command !== 'check' && !swept) return `Judged ${judged} on one history.`
  const left = unswept > 0 ? ` ${counted(unswept, 'point was', 'points were')} not tested.` : ''
  return `Judged ${judged} on ${counted(swept ? 1 : scenarios, 'scenario')} and ${counted(crashPoints, 'crash point')}.${left}`
}

export interface Headline {
  /** A pass that leaves something to worry about is `mixed`. */
  tone: Result['verdict'] | 'mixed'
  /** It follows the verdict. */
  summary: string
  /** How much was tested, and which rules broke although nobody claimed them. */
  lines: string[]
}

export function headlineOf(result: Result): Headline {
  const { verdict, unswept, writes } = result
  const unclaimed = unclaimedBreaks(result)
  return {
    tone: verdict === 'pass' && (unclaimed.length > 0 || unswept > 0 || writes === 'unseen') ? 'mixed' : verdict,
    summary: verdictInWords(result),
    lines: [
      testedInWords(result),
      ...(unclaimed.length > 0 ? [`Broken, and not claimed: ${unclaimed.join(', ')}.`] : []),
    ],
  }
}
