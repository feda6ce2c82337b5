import { keyInWords } from '../model/findings.ts'
import type { Counterexample, Result, RuleFinding, RuleResult, StoryLine } from '../model/result.ts'
import { counted, plain } from './words.ts'

export interface Failure extends Partial<Pick<Counterexample, 'replay' | 'path' | 'recurred' | 'evidence'>> {
  rule: RuleResult
  message: string
  /** What tells it from the rule's other findings, and whether it counts. */
  label: string
  /** An earlier finding has the same rule and cause, so this one's story need not be told. */
  isAlike?: boolean
  /** Up to the last line that shows this rule's break, with only those lines marked. */
  story: StoryLine[]
}

function failureOf(rule: RuleResult, message: string, told: Counterexample | Result, finding?: RuleFinding): Failure {
  const own = (told.story ?? []).map((line) => ({
    ...line,
    shows: line.shows?.includes(rule.id) ? [rule.id] : undefined,
  }))
  const labels = [finding && keyInWords(finding), !rule.claimed && 'not claimed', finding?.known && 'in the baseline']
  const story = own.slice(0, own.findLastIndex(({ shows }) => shows) + 1)
  const { recurred, evidence } = 'steps' in told ? told : ({} as Partial<Counterexample>)
  return {
    rule,
    message,
    label: labels.filter(Boolean).join('; '),
    story,
    replay: told.replay,
    path: told.path,
    recurred,
    evidence,
  }
}

/** A search has a story for each finding; one history has one story for all. */
export const failuresOf = (result: Result): Failure[] =>
  result.rules.flatMap((rule) => {
    const { findings, finding, counterexample } = rule
    if (finding === undefined) return []
    if (counterexample && findings)
      return findings.map((each) => ({
        ...failureOf(rule, each.message, each.counterexample ?? result, each),
        isAlike: findings.find(({ cause, known }) => cause === each.cause && known === each.known) !== each,
      }))
    return [failureOf(rule, findings?.map(({ message }) => message).join('; ') ?? finding, counterexample ?? result)]
  })

export function recurrenceInWords({ recurred, evidence }: Failure): string | undefined {
  if (!recurred) return undefined
  const times =
    recurred.of > 0 ? `Recurred in ${recurred.times} of ${counted(recurred.of, 'replay')}.` : 'Not replayed.'
  return evidence ? `${times} The history in which it was seen is in ${evidence}.` : times
}

export function storyLines(lines: readonly StoryLine[]): string[] {
  const width = String(lines.length).length
  const laneWidth = lines.some(({ lane }) => lane === 'platform') ? 8 : 6
  return lines.map(
    ({ lane, text, shows }, at) =>
      `${shows ? '>' : ' '} ${String(at + 1).padStart(width)}. ${lane.padEnd(laneWidth)} ${plain(text)}`,
  )
}

export const titleOf = ({ message, label }: Failure): string => plain(label ? `${message} (${label})` : message)

/** What follows a failure's story. */
export const closingOf = (failure: Failure): string[] =>
  [recurrenceInWords(failure), failure.replay && `Replay: ${failure.replay}`].flatMap((line) =>
    line ? plain(line) : [],
  )

export const failureInText = (failure: Failure): string =>
  [...storyLines(failure.isAlike ? [] : failure.story), ...closingOf(failure)].join('\n')

/** All findings of one rule, each under its title. */
export const failuresInText = (result: Result, rule: RuleResult): string =>
  failuresOf(result)
    .filter((failure) => failure.rule === rule)
    .map((failure) => `${titleOf(failure)}\n${failureInText(failure)}`)
    .join('\n\n')
