import type { Result, RuleResult } from '../model/result.ts'
import { type RuleStanding, ruleStanding } from '../model/standing.ts'

const escaped = (char: string): string => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`

/** A CI runner obeys a line that starts with `::`, and one that has `##[` or `##vso[` anywhere. The escape is JSON's. */
export const withoutCommands = (text: string): string => text.replace(/:(?<=^\s*:)(?=:)|#(?=#(vso)?\[)/g, escaped)

/** Text from a target or a file must not drive a terminal or a CI runner, reorder a line or spoil an XML file. */
export const plain = (text: string): string =>
  withoutCommands(text.replace(/[\p{Cc}\p{Cs}\p{Bidi_Control}\p{Zl}\p{Zp}\uFFFE\uFFFF]/gu, escaped))

export const plainLines = (text: string): string => text.split(/\r?\n/).map(plain).join('\n')

export const counted = (count: number, one: string, many = `${one}s`): string =>
  `${String(count).replace(/\B(?=(\d{3})+$)/g, ',')} ${count === 1 ? one : many}`

export const standingOf = (rule: RuleResult, { command, shard }: Result): RuleStanding =>
  ruleStanding(rule, (command === 'check' && !shard) || command === 'prove')

export const staleInWords = ({ stale }: RuleResult): string | undefined =>
  stale && `no longer broken: ${stale.join('; ')}`

export function statusInWords({ status, claimed, baseline }: RuleResult): string {
  if (baseline) return baseline === 'known' ? 'broken, and known' : `${status}; write the baseline again`
  const words = status === 'does-not-apply' ? 'does not apply' : status
  return claimed ? words : `${words}, not claimed`
}

export const reasonInWords = (rule: RuleResult): string =>
  [
    statusInWords(rule),
    staleInWords(rule),
    rule.status === 'unobservable' ? `the target does not show ${rule.unseen.join(', ')}` : rule.hint,
  ]
    .filter(Boolean)
    .join(': ')

function coverageInWords(result: Result): string {
  const { scenarios, crashPoints, crashes, transitions, landed, missed, unswept } = result
  const others = Object.entries(landed).reduce((sum, [key, times]) => sum + (key.startsWith('crash ') ? 0 : times), 0)
  return [
    `${counted(scenarios, 'scenario')}${unswept > 0 ? ' (some in part)' : ''}`,
    `${counted(crashPoints, 'crash point')} (${crashes === 'sigkill' ? `a real process${result.writes ? `, writes ${result.writes}` : ''}` : 'simulated'}; ${counted(result.recoveries, 'recovery', 'recoveries')} run)`,
    counted(others, 'other fault'),
    transitions && `${transitions.covered} of ${counted(transitions.total, 'transition')}`,
    crashes === 'sigkill' && missed > 0 && `${counted(missed, 'fault')} that found no place`,
    unswept > 0 && `${counted(unswept, 'point')} not tested`,
  ]
    .filter(Boolean)
    .join(', ')
}

function suiteInWords({ version, scenarios, complete }: NonNullable<Result['suite']>, shard: Result['shard']): string {
  const name = `${shard ? `Shard ${shard.index}/${shard.count} of the` : 'The'} suite, version ${version}`
  const state = `${name}: ${counted(scenarios, 'scenario')}, ${complete ? 'swept whole' : 'not finished'}.`
  return shard ? `${state} Only "merge" of all shards gives a verdict on the target.` : state
}

/** How far a search went, in sentences. */
export function extentInWords(result: Result): string[] {
  const { command, models = [], fallbacks = {}, suite, reuse } = result
  const taken = Object.entries(fallbacks).map(([reason, times]) => `${reason} ${counted(times, 'time')}`)
  return [
    ...(command === 'check' ? [`Covered ${coverageInWords(result)}.`] : []),
    ...(result.swept ? [`It did not break as saved, so it was swept: ${coverageInWords(result)}.`] : []),
    ...(suite ? [suiteInWords(suite, result.shard)] : []),
    ...(reuse?.refuted ? [`No process was reused, because ${reuse.refuted}.`] : []),
    ...models.map(
      ({ name, states, moves, bounds }) =>
        `${name}: ${counted(states, 'state')}, ${counted(moves, 'move')}. Bounds: ${bounds}.`,
    ),
    ...result.notChecked.filter((line) =>
      /^(Outside the proof|The log has no receipts|Not tested: what follows)/.test(line),
    ),
    ...(taken.length > 0 ? [`Fallbacks: ${taken.join(', ')}.`] : []),
  ]
}

const isKnown = (findings: RuleResult['findings'], baseline: RuleResult['baseline']): boolean =>
  baseline === 'known' || findings?.every(({ known }) => known) === true

export function verdictInWords({ verdict, rules, problems, command, notLanded = [], writes }: Result): string {
  const countOf = (test: (rule: RuleResult) => boolean): number => rules.filter(test).length
  const held = countOf(({ claimed, status }) => claimed && status === 'held')
  const broken = countOf(
    ({ claimed, status, baseline, findings }) => claimed && status === 'broken' && !isKnown(findings, baseline),
  )
  const stale = rules.reduce((sum, rule) => sum + (rule.baseline === 'stale' ? (rule.stale?.length ?? 1) : 0), 0)
  const ruledOut = countOf(({ claimed, status }) => claimed && status === 'does-not-apply')
  const known = countOf(({ baseline }) => baseline === 'known')
  const unclaimed = countOf(({ claimed, status, baseline }) => !claimed && status === 'broken' && !baseline)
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
      (command === 'replay' || command === 'judge' ? 'something was not tested' : 'the run did not finish its work'),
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

export const subjectInWords = ({ target, runtime, seed }: Result): string =>
  `${target}${runtime.version ? ` (${runtime.name} ${runtime.version})` : ''}${seed === null ? '' : `, seed ${seed}`}`
