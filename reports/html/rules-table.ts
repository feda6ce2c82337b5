import type { Result, RuleResult } from '../../model/result.ts'
import type { Cell, Row } from '../matrix.ts'
import { matrixOf, silentInWords } from '../matrix.ts'
import type { Markup } from './markup.ts'
import { folded, html } from './markup.ts'

export const anchorOf = (at: number, { id }: RuleResult): string => `failure-${at}-${id}`

function cell({ rule, text, standing }: Cell, at: number): Markup {
  const words = rule?.finding ? html`<a href="#${anchorOf(at, rule)}">${text}</a>` : text
  const notes = [rule?.hint, rule?.promisedIn && `promised in: ${rule.promisedIn}`]
  return html`<td><span class="${standing}">${words}</span>${notes.map((note) => note && html`<small>${note}</small>`)}</td>`
}

export function rulesTable(results: readonly Result[]): Markup {
  const { telling, silent, legend } = matrixOf(results)
  const row = ({ id, says, cells }: Row): Markup =>
    html`<tr><th scope="row"><code>${id}</code><small>${says}</small></th>${cells.map(cell)}</tr>`
  const table = (rows: readonly Row[]): Markup =>
    html`<div class="matrix ${results.length > 5 ? 'most' : results.length > 2 && 'many'}"><table><thead><tr><th>Rule</th>${results.map(({ target }) => html`<th>${target}</th>`)}</tr></thead><tbody>${rows.map(row)}</tbody></table></div>`
  const terms = legend.map(
    ([text, standing, meaning]) => html`<li><span class="${standing}">${text}</span> ${meaning}</li>`,
  )
  return html`<h2>Rules</h2><ul class="legend">${terms}</ul>${telling.length > 0 && table(telling)}${silent.length > 0 && folded(silentInWords(silent), table(silent))}`
}
