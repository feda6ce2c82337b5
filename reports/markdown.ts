import type { Result } from '../model/result.ts'
import { certificateOf } from './certificate.ts'
import { failureInText, failuresOf, titleOf } from './failures.ts'
import { headlineOf } from './headline.ts'
import type { Row } from './matrix.ts'
import { matrixOf, silentInWords } from './matrix.ts'
import { COST_NAMES, costRows, omissionsOf, plain, plainLines } from './words.ts'

/** As entities, these characters can start no markup, link or mention. */
export const inMarkdown = (text: string): string =>
  plain(text).replace(/[\\`*_[\]<>|~&#@$!]|:(?=\/)|(?<=www)\./g, (char) => `&#${char.charCodeAt(0)};`)

export function fenced(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2)
  const fence = '`'.repeat(longest + 1)
  return `${fence}text\n${text}\n${fence}`
}

/** The cells are Markdown already. */
export const markdownTable = (head: readonly string[], rows: readonly (readonly string[])[]): string =>
  [head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n')

export function matrixInMarkdown(results: readonly Result[]): string {
  const { telling, silent, legend } = matrixOf(results)
  const table = (rows: readonly Row[]): string =>
    markdownTable(
      ['rule', ...results.map(({ target }) => inMarkdown(target))],
      rows.map(({ id, cells }) => [
        inMarkdown(id),
        ...cells.map(({ rule, text }) => (rule?.status === 'broken' ? `**${text}**` : text)),
      ]),
    )
  return [
    ...(telling.length > 0 ? [table(telling)] : []),
    ...(silent.length > 0 ? [`<details><summary>${silentInWords(silent)}</summary>`, table(silent), '</details>'] : []),
    legend.map(([text, , meaning]) => `- _${text}_: ${meaning}`).join('\n'),
  ].join('\n\n')
}

function headline(result: Result): string[] {
  const { summary, lines } = headlineOf(result)
  const costs = costRows(result).map(([name, row]) => [inMarkdown(name), ...row.map(String)])
  return [
    `**${result.verdict.toUpperCase()}** for ${inMarkdown(result.target)}: ${summary}.`,
    ...[...lines, ...omissionsOf(result)].map(inMarkdown),
    ...result.problems.map((problem) => fenced(plainLines(problem))),
    ...(costs.length > 0 ? [markdownTable(['option', ...COST_NAMES], costs)] : []),
  ]
}

function details(result: Result): string[] {
  const failures = failuresOf(result).flatMap((failure) => [
    `### ${inMarkdown(failure.rule.id)} on ${inMarkdown(result.target)}`,
    `Finding: ${inMarkdown(titleOf(failure))}`,
    fenced(failureInText(failure)),
  ])
  const rows = certificateOf(result).map(([label, value]) => [label, inMarkdown(value)])
  return [...failures, `### Certificate for ${inMarkdown(result.target)}`, markdownTable(['item', 'value'], rows)]
}

export const markdownReport = (results: readonly Result[]): string =>
  `${['## steerproof', ...results.flatMap(headline), matrixInMarkdown(results), ...results.flatMap(details)].join('\n\n')}\n`
