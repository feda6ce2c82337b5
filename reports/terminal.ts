import { styleText } from 'node:util'
import type { Result, RuleResult, StoryLine } from '../model/result.ts'
import { extentInWords } from './extent.ts'
import { closingOf, type Failure, failuresOf, storyLines, titleOf } from './failures.ts'
import type { Headline } from './headline.ts'
import { headlineOf } from './headline.ts'
import {
  COST_NAMES,
  costRows,
  counted,
  omissionsOf,
  plain,
  plainLines,
  staleInWords,
  statusInWords,
  subjectInWords,
} from './words.ts'

type Style = 'green' | 'red' | 'yellow' | 'dim' | 'bold'
type Paint = (style: Style, text: string) => string

const STYLE: Record<RuleResult['status'] | Headline['tone'], Style> = {
  held: 'green',
  pass: 'green',
  broken: 'red',
  fail: 'red',
  'not-reached': 'yellow',
  unobservable: 'yellow',
  'does-not-apply': 'dim',
  incomplete: 'yellow',
  mixed: 'yellow',
}

function story(lines: readonly StoryLine[], paint: Paint): string[] {
  return storyLines(lines).map((text, at) =>
    lines[at]?.shows ? paint('red', text) : lines[at]?.lane === 'fault' ? paint('bold', text) : text,
  )
}

function table({ rules, command }: Result, paint: Paint): string[] {
  // One history reaches few rules, and the others are no news.
  const isOne = command === 'replay' || command === 'judge'
  const hidden = rules.filter(({ status, claimed }) => status === 'unobservable' && !claimed)
  const shown = rules.filter(
    (rule) => !hidden.includes(rule) && !(isOne && /^(not-reached|does-not-apply)$/.test(rule.status)),
  )
  const more =
    hidden.length > 0 && !isOne
      ? [paint('dim', `  unobservable, and not claimed: ${hidden.map(({ id }) => plain(id)).join(', ')}`)]
      : []
  const width = Math.max(0, ...shown.map(({ id }) => id.length))
  const statusWidth = Math.max(0, ...shown.map((rule) => statusInWords(rule).length))
  const rows = shown.map((rule) => {
    const notes = [
      command === 'check' && rule.reached > 0 && `reached in ${counted(rule.reached, 'history', 'histories')}`,
      rule.hint,
      staleInWords(rule),
      rule.unseen.length > 0 && rule.status !== 'does-not-apply' && `not exposed: ${rule.unseen.join(', ')}`,
      rule.status !== 'broken' && rule.promisedIn && `promised in: ${rule.promisedIn}`,
    ]
    const status = paint(
      rule.claimed || rule.status === 'broken' ? STYLE[rule.status] : 'dim',
      statusInWords(rule).padEnd(statusWidth),
    )
    return `  ${plain(rule.id).padEnd(width)}  ${status}  ${plain(notes.filter(Boolean).join('; '))}`.trimEnd()
  })
  return [...rows, ...more]
}

function comparison(result: Result): string[] {
  const row = (name: string, cells: readonly (string | number)[]): string =>
    `  ${plain(name).padEnd(20)}${cells.map((cell) => String(cell).padStart(15)).join('')}`
  return result.options ? [row('', COST_NAMES), ...costRows(result).map(([name, costs]) => row(name, costs))] : []
}

function failure(each: Failure, paint: Paint): string[] {
  const { id, counterexample, promisedIn } = each.rule
  const title = `${paint('red', plain(id))}: ${titleOf(each)}`
  if (!counterexample) return promisedIn ? [title, `  Promised in: ${plain(promisedIn)}`] : [title]
  const closing = closingOf(each).map((line) => `  ${line}`)
  return each.isAlike ? [title, ...closing] : ['', title, ...story(each.story, paint), ...closing]
}

export function terminalReport(result: Result, isColoured: boolean): string {
  const paint: Paint = (style, text) => (isColoured ? styleText(style, text, { validateStream: false }) : text)
  const { tone, summary, lines } = headlineOf(result)
  const sections = [
    [paint('bold', `steerproof ${result.command} ${plain(subjectInWords(result))}`)],
    story(result.story ?? [], paint),
    omissionsOf(result).map(plain),
    comparison(result),
    table(result, paint),
    failuresOf(result).flatMap((each) => failure(each, paint)),
    result.problems.map((problem) => paint('yellow', plainLines(problem))),
    extentInWords(result).map(plain),
    [
      `${paint(STYLE[tone], result.verdict.toUpperCase())}: ${summary}.`,
      ...lines.map(plain),
      ...(result.evidence ? [`Evidence: ${plain(result.evidence)}`] : []),
      ...(result.replay && result.verdict === 'fail' ? [`Replay: ${plain(result.replay)}`] : []),
    ],
  ]
  return `${sections
    .map((section) => section.join('\n').replace(/^\n/, ''))
    .filter(Boolean)
    .join('\n\n')}\n`
}
