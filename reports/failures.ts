import { keyInWords } from '../model/findings.ts'
import type { ChartPath, Counterexample, Result, RuleFinding, RuleResult, StoryLine } from '../model/result.ts'
import { counted, plain } from './words.ts'

export interface Failure extends Partial<Pick<Counterexample, 'replay' | 'path' | 'recurred' | 'evidence'>> {
  rule: RuleResult
  /** One history tells all of a rule's findings together. */
  messages: string[]
  /** What tells it from the rule's other findings, and whether it counts. */
  label: string
  /** An earlier finding has the same rule and cause, so this one's story need not be told. */
  isAlike?: boolean
  /** The way of the input that it is about. */
  failingPath: ChartPath | undefined
  /** Up to the last line that shows this rule's break, with only those lines marked. */
  story: StoryLine[]
}

function failureOf(
  rule: RuleResult,
  messages: string[],
  told: Counterexample | Result,
  finding?: RuleFinding,
): Failure {
  const own = (told.story ?? []).map((line) => ({
    ...line,
    shows: line.shows?.includes(rule.id) ? [rule.id] : undefined,
  }))
  const labels = [finding && keyInWords(finding), !rule.claimed && 'not claimed', finding?.known && 'in the baseline']
  const story = own.slice(0, own.findLastIndex(({ shows }) => shows) + 1)
  const inputId = (finding ?? rule.findings?.[0])?.inputId
  return {
    rule,
    messages,
    label: labels.filter(Boolean).join('; '),
    story,
    replay: told.replay,
    path: told.path,
    failingPath: told.failingPaths?.find(({ input }) => input === inputId),
    recurred: 'recurred' in told ? told.recurred : undefined,
    evidence: told.evidence,
  }
}

/** A search has a story for each finding; one history has one story for all. */
export const failuresOf = (result: Result): Failure[] =>
  result.rules.flatMap((rule) => {
    const { findings, finding, counterexample } = rule
    if (finding === undefined) return []
    if (counterexample && findings)
      return findings.map((each) => ({
        ...failureOf(rule, [each.message], each.counterexample ?? result, each),
        isAlike: findings.find(({ cause, known }) => cause === each.cause && known === each.known) !== each,
      }))
    return [failureOf(rule, findings?.map(({ message }) => message) ?? [finding], counterexample ?? result)]
  })

export function storyLines(lines: readonly StoryLine[]): string[] {
  const width = String(lines.length).length
  const laneWidth = lines.some(({ lane }) => lane === 'platform') ? 8 : 6
  return lines.map(({ lane, text, shows, details = [] }, at) =>
    [
      `${shows ? '>' : ' '} ${String(at + 1).padStart(width)}. ${lane.padEnd(laneWidth)} ${plain(text)}`,
      ...details.map((line) => `${' '.repeat(width + laneWidth + 5)}| ${plain(line)}`),
    ].join('\n'),
  )
}

export const titleOf = ({ messages, label }: Failure): string => plain(messages.join('; ') + (label && ` (${label})`))

/** What follows a failure's story, by its label. */
export function notesOf({ rule, recurred, evidence, replay }: Failure): [label: string, text: string][] {
  const notes: [string, string | undefined][] = [
    ['Promised in', rule.promisedIn],
    [
      'Recurred',
      recurred && (recurred.of > 0 ? `in ${recurred.times} of ${counted(recurred.of, 'replay')}` : 'not tried'),
    ],
    ['Evidence', evidence],
    ['Replay', replay],
  ]
  return notes.filter((note): note is [string, string] => Boolean(note[1]))
}

export const closingOf = (failure: Failure): string[] =>
  notesOf(failure).map(([label, text]) => `${label}: ${plain(text)}`)

export const failureInText = (failure: Failure): string =>
  [...storyLines(failure.isAlike ? [] : failure.story), ...closingOf(failure)].join('\n')

/** All findings of one rule, each under its title. */
export const failuresInText = (result: Result, rule: RuleResult): string =>
  failuresOf(result)
    .filter((failure) => failure.rule === rule)
    .map((failure) => `${titleOf(failure)}\n${failureInText(failure)}`)
    .join('\n\n')
