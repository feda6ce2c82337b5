import type { ChartPath, Result } from '../../model/result.ts'
import { chartPicture, chartsIn, INK } from '../chart-picture.ts'
import { pathPictures } from '../path-picture.ts'
import { html, Markup } from './markup.ts'

/** A picture may shrink until its labels are this many pixels high. One that is still too wide scrolls. */
const MIN_LABEL_PX = 10.5
const LABEL_PT = { whole: 10, path: 11 }

function picture(svg: string, labelPt: number): Markup {
  const width = Number(/width="(\d+)pt"/.exec(svg)?.[1])
  return html`<div class="wide" style="--least: ${Math.ceil((width * MIN_LABEL_PX) / labelPt)}px">${new Markup(svg)}</div>`
}

/** The charts that a path goes through, with it in red; or with no path, all of them. */
export function wholeCharts(
  { charts: outline = {}, transitions }: Result,
  path?: readonly string[],
): Promise<Markup[]> {
  const inkOf = (id: string): string =>
    path?.includes(id) ? INK.path : transitions && !transitions.missing.includes(id) ? INK.plain : INK.faint
  return Promise.all(
    chartsIn(path ?? Object.keys(outline)).map(
      async (chart) =>
        html`<figure><figcaption>The ${chart} chart</figcaption>${picture(await chartPicture(chart, outline, inkOf), LABEL_PT.whole)}</figure>`,
    ),
  )
}

export async function failingPath({ charts: outline = {} }: Result, path: ChartPath): Promise<Markup> {
  const figures = (await pathPictures(path, outline)).map(
    ([region, svg]) => html`<figure><figcaption>${region}</figcaption>${picture(svg, LABEL_PT.path)}</figure>`,
  )
  return html`<p class="soft">Its moves are red, and numbered in order. Other inputs are left out. A crash is marked in the state where it fell; recovery starts again at the top.</p><div class="path">${figures}</div>`
}
