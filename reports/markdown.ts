import type { Result } from '../model/result.ts'
import { cellOf, certificateOf, matrixOf } from './certificate.ts'
import { failureInText, failuresOf, titleOf } from './failures.ts'
import { plain, verdictInWords } from './words.ts'

/** As entities, these characters can start no markup, link or mention. */
export const inMarkdown = (text: string): string =>
  plain(text).replace(/[\\`*_[\]<>|~&#@$!]|:(?=\/)|(?<=www)\./g, (char) => `&#${char.charCodeAt(0)};`)

function fenced(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2)
  const fence = '`'.repeat(longest + 1)
  return `${fence}text\n${text}\n${fence}`
}

/** The cells are Markdown already. */
export const markdownTable = (head: readonly string[], rows: readonly (readonly string[])[]): string =>
  [head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n')

export const matrixInMarkdown = (results: readonly Result[]): string =>
  markdownTable(
    ['rule', ...results.map(({ target }) => inMarkdown(target))],
    matrixOf(results).map(({ id, cells }) => [
      inMarkdown(id),
      ...cells.map((rule) => (rule?.status === 'broken' ? `**${cellOf(rule)}**` : cellOf(rule))),
    ]),
  )

function details(result: Result): string[] {
  const failures = failuresOf(result).flatMap((failure) => [
    `### ${inMarkdown(failure.rule.id)} on ${inMarkdown(result.target)}`,
    `Finding: ${inMarkdown(titleOf(failure))}`,
    fenced(failureInText(failure)),
  ])
  const rows = certificateOf(result).map(([label, value]) => [label, inMarkdown(value)])
  return [...failures, `### Certificate for ${inMarkdown(result.target)}`, markdownTable(['item', 'value'], rows)]
}

export function markdownReport(results: readonly Result[]): string {
  const verdicts = results.map(
    (result) => `**${result.verdict.toUpperCase()}** for ${inMarkdown(result.target)}: ${verdictInWords(result)}.`,
  )
  return `${['## steerproof', ...verdicts, matrixInMarkdown(results), ...results.flatMap(details)].join('\n\n')}\n`
}
