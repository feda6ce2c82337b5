import { APPLIED, INPUT, JOINED, REJECTED, SETTLED } from '../../model/records.ts'
import type { Result } from '../../model/result.ts'
import type { Failure } from '../failures.ts'
import { notesOf } from '../failures.ts'
import { standingOf } from '../words.ts'
import { failingPath, wholeCharts } from './charts.ts'
import type { Markup } from './markup.ts'
import { folded, html } from './markup.ts'
import { timeline } from './timeline.ts'

const TERMS = [
  [INPUT, 'the input is in the log, and recovery runs it unless a rejection is there too.'],
  [REJECTED, 'it is refused.'],
  [APPLIED, 'its turn has begun to run.'],
  [JOINED, 'it has entered a running turn.'],
  [SETTLED, 'that turn has ended.'],
] as const

function steps({ story }: Failure): Markup {
  const words = new Set(story.flatMap(({ text }) => text.split(/[\s(;,]/)))
  const terms = TERMS.filter(([term]) => words.has(term))
  return html`<p class="soft">Time runs down the page. The red steps contradict the rule. Only what is stored outlives a crash.</p>
${timeline(story)}<p class="soft">${terms.map(([term, meaning]) => html`<code>${term}</code>: ${meaning} `)}</p>`
}

async function pictures(result: Result, { failingPath: own, path }: Failure, isRetold: boolean): Promise<Markup[]> {
  if (!result.charts) return []
  const legend = html`<p class="soft">Red: taken here, by any input. Grey: ${result.transitions ? 'not covered by the search' : 'not taken'}. A wide chart scrolls.</p>`
  return [
    ...(own
      ? [folded(`The path of ${own.input ?? 'the runs'} on the statechart`, await failingPath(result, own))]
      : []),
    ...(path && !isRetold ? [folded('All transitions of this run', [legend, await wholeCharts(result, path)])] : []),
  ]
}

/** `anchor` is for the first finding of a rule. `isRetold`: an earlier section tells the same history. */
export async function failureSection(
  result: Result,
  found: Failure,
  anchor: string | undefined,
  isRetold: boolean,
): Promise<Markup> {
  const { rule, isAlike } = found
  const [message, ...others] = found.messages
  const notes = notesOf(found).map(
    ([label, text]) =>
      html`<p>${label}: ${label === 'Replay' || label === 'Evidence' ? html`<code>${text}</code>` : text}</p>`,
  )
  return html`<section class="failure" ${anchor && html`id="${anchor}"`}>
<h3 class="${standingOf(rule, result) === 'fails' ? 'fails' : 'broken'}">${message}</h3>${others.map((other) => html`<p class="broken">Also: ${other}</p>`)}
<p><code>${rule.id}</code> on <code>${result.target}</code>${found.label && ` (${found.label})`}. The rule: ${rule.says}</p>
${isRetold || isAlike ? folded(isAlike ? 'Its history' : "The same history, with this rule's steps marked", steps(found)) : steps(found)}
${notes}${!isAlike && (await pictures(result, found, isRetold))}
</section>`
}
