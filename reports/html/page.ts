import { APPLIED, INPUT, JOINED, REJECTED, SETTLED } from '../../model/records.ts'
import type { Result, RuleResult } from '../../model/result.ts'
import { cellOf, certificateOf, matrixOf } from '../certificate.ts'
import { chartPicture, chartsIn, INK } from '../chart-picture.ts'
import { type Failure, failuresOf, recurrenceInWords } from '../failures.ts'
import { standingOf, subjectInWords, verdictInWords } from '../words.ts'
import { html, Markup } from './markup.ts'
import { STYLE } from './style.ts'
import { timeline } from './timeline.ts'

async function charts({ charts: outline = {}, transitions }: Result, path?: readonly string[]): Promise<Markup[]> {
  const inkOf = (id: string): string =>
    path?.includes(id) ? INK.path : transitions && !transitions.missing.includes(id) ? INK.plain : INK.faint
  return Promise.all(
    chartsIn(path ?? Object.keys(outline)).map(async (chart) => {
      const picture = new Markup(await chartPicture(chart, outline, inkOf))
      return html`<p><b>The ${chart} chart</b></p><div class="wide">${picture}</div>`
    }),
  )
}

const TERMS = [
  [INPUT, 'the input is in the log, and recovery runs it unless a rejection is there too.'],
  [REJECTED, 'it is refused.'],
  [APPLIED, 'its turn has begun to run.'],
  [JOINED, 'it has entered a running turn.'],
  [SETTLED, 'that turn has ended.'],
] as const

const anchorOf = (at: number, { id }: RuleResult): string => `failure-${at}-${id}`

async function failure(
  result: Result,
  at: number,
  found: Failure,
  isFirst: boolean,
  isRetold: boolean,
): Promise<Markup> {
  const { rule, story, replay, path, isAlike } = found
  const recurrence = recurrenceInWords(found)
  const terms = TERMS.filter(([term]) =>
    story.some(({ text }) =>
      text
        .replaceAll(',', ' ')
        .split(/[\s(;]/)
        .includes(term),
    ),
  )
  const steps = html`<p class="soft">Time runs down the page. The red steps contradict the rule. Only what is committed outlives a crash.</p>
${timeline(story)}<p class="soft">${terms.map(([term, meaning]) => html`<code>${term}</code>: ${meaning} `)}</p>`
  const legend = `Red: this path. ${result.transitions ? 'Grey: not covered by the search.' : 'Grey: not taken.'}`
  return html`<section class="failure" ${isFirst && html`id="${anchorOf(at, rule)}"`}>
<h3 class="${standingOf(rule, result)}">${found.message}</h3>
<p><code>${rule.id}</code> on <code>${result.target}</code>${found.label && ` (${found.label})`}. The rule: ${rule.says}</p>
${isRetold || isAlike ? html`<details><summary>${isAlike ? 'Its history' : "The same history, with this rule's steps marked"}</summary>${steps}</details>` : steps}
${recurrence && html`<p class="soft">${recurrence}</p>`}
${replay && !isRetold && html`<p>Replay: <code>${replay}</code></p>`}
${path && result.charts && !isRetold && !isAlike && html`<details><summary>This path on the statecharts</summary><p class="soft">${legend}</p>${await charts(result, path)}</details>`}
</section>`
}

function matrix(results: readonly Result[]): Markup {
  const rows = matrixOf(results).map(({ id, says, cells }) => {
    const columns = cells.map((rule, at) => {
      const standing = rule ? standingOf(rule, results[at] as Result) : 'excused'
      return html`<td class="${standing}">${rule?.finding ? html`<a href="#${anchorOf(at, rule)}">${cellOf(rule)}</a>` : cellOf(rule)}</td>`
    })
    return html`<tr><th scope="row"><code>${id}</code><small>${says}</small></th>${columns}</tr>`
  })
  return html`<div class="wide"><table><thead><tr><th>Rule</th>${results.map(({ target }) => html`<th>${target}</th>`)}</tr></thead><tbody>${rows}</tbody></table></div>`
}

async function certificate(result: Result): Promise<Markup> {
  const rows = certificateOf(result).map(
    ([label, value]) => html`<tr><th scope="row">${label}</th><td>${value}</td></tr>`,
  )
  const { story, transitions } = result
  return html`<h2>Certificate for ${result.target}</h2><table>${rows}</table>
${story && html`<details><summary>The whole history</summary>${timeline(story.map(({ lane, text }) => ({ lane, text })))}</details>`}
${transitions && result.charts && html`<details><summary>Coverage of the statecharts: ${transitions.covered} of ${transitions.total} transitions</summary><p class="soft">Grey: not covered.</p>${await charts(result)}</details>`}`
}

/** One file with no script, which loads nothing. */
export async function htmlReport(results: readonly Result[]): Promise<string> {
  const failures = await Promise.all(
    results.flatMap((result, at) =>
      failuresOf(result).map((each, nth, all) =>
        failure(result, at, each, all[nth - 1]?.rule !== each.rule, nth > 0 && result.story !== undefined),
      ),
    ),
  )
  const verdicts = results.map(
    (
      result,
    ) => html`<p class="verdict"><b class="${result.verdict}">${result.verdict.toUpperCase()}</b> for ${subjectInWords(result)}: ${verdictInWords(result)}.</p>
${result.about && html`<p>${result.about}</p>`}${result.problems.map((problem) => html`<p class="open">${problem}</p>`)}`,
  )
  const story = failures.length > 0 && html`<h2>What went wrong</h2>${failures}`
  const rules = html`<h2>Rules</h2>${matrix(results)}`
  return html`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>steerproof: ${results.map(({ target }) => target).join(', ')}</title><style>${new Markup(STYLE)}</style></head>
<body><h1>steerproof</h1>${verdicts}
${results.length > 1 ? [rules, story] : [story, rules]}
${await Promise.all(results.map(certificate))}
</body></html>
`.text
}
