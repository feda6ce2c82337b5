import type { Result } from '../../model/result.ts'
import { certificateOf } from '../certificate.ts'
import { failuresOf } from '../failures.ts'
import { headlineOf } from '../headline.ts'
import { COST_NAMES, costRows, omissionsOf, subjectInWords } from '../words.ts'
import { wholeCharts } from './charts.ts'
import { failureSection } from './failure.ts'
import { folded, html, Markup, preformatted } from './markup.ts'
import { anchorOf, rulesTable } from './rules-table.ts'
import { STYLE } from './style.ts'
import { timeline } from './timeline.ts'

function headline(result: Result): Markup {
  const { tone, summary, lines } = headlineOf(result)
  const [tested, ...breaks] = lines
  const costs = costRows(result).map(
    ([name, row]) => html`<tr><th scope="row">${name}</th>${row.map((cost) => html`<td>${cost}</td>`)}</tr>`,
  )
  return html`<header class="${tone}"><p class="verdict"><b>${result.verdict.toUpperCase()}</b> for ${subjectInWords(result)}: ${summary}.</p>
<p>${tested}</p>${breaks.map((line) => html`<p class="broken">${line}</p>`)}${result.about && html`<p>${result.about}</p>`}
${omissionsOf(result).map((line) => html`<p class="open">${line}</p>`)}${result.problems.map((problem) => preformatted(problem.split(/\r?\n/)))}</header>
${costs.length > 0 && html`<table class="costs"><thead><tr><th>option</th>${COST_NAMES.map((name) => html`<th>${name}</th>`)}</tr></thead><tbody>${costs}</tbody></table>`}`
}

const failures = (result: Result, at: number): Promise<Markup>[] =>
  failuresOf(result).map((each, nth, all) =>
    failureSection(
      result,
      each,
      all[nth - 1]?.rule === each.rule ? undefined : anchorOf(at, each.rule),
      nth > 0 && result.story !== undefined,
    ),
  )

async function certificate(result: Result): Promise<Markup> {
  const rows = certificateOf(result).map(
    ([label, value]) => html`<tr><th scope="row">${label}</th><td>${value}</td></tr>`,
  )
  const { story, transitions, charts } = result
  const coverage =
    transitions && charts && `Coverage of the statecharts: ${transitions.covered} of ${transitions.total} transitions`
  return html`<h2>Certificate for ${result.target}</h2><table>${rows}</table>
${story && folded('The whole history', timeline(story.map(({ shows: _, ...line }) => line)))}
${coverage && folded(coverage, [html`<p class="soft">Grey: not covered.</p>`, await wholeCharts(result)])}`
}

/** One file with no script, which loads nothing. */
export async function htmlReport(results: readonly Result[]): Promise<string> {
  const sections = await Promise.all(results.flatMap(failures))
  const stories = sections.length > 0 && html`<h2>What went wrong</h2>${sections}`
  const rules = rulesTable(results)
  return html`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>steerproof: ${results.map(({ target }) => target).join(', ')}</title><style>${new Markup(STYLE)}</style></head>
<body><h1>steerproof</h1>${results.map(headline)}
${results.length > 1 || results[0]?.command === 'check' ? [rules, stories] : [stories, rules]}
${await Promise.all(results.map(certificate))}
</body></html>
`.text
}
