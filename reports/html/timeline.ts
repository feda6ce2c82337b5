import type { StoryLine } from '../../model/result.ts'
import { html, type Markup, preformatted } from './markup.ts'

const LANES = ['sender', 'host', 'store', 'model', 'tool'] as const
const WIDE_LANES = ['platform', 'sender', 'store']

/** A row for each step, in the lane of its actor. A line down the side joins the steps that contradict each other. */
export function timeline(story: readonly StoryLine[]): Markup {
  const lanes: string[] = story.some(({ lane }) => lane === 'platform') ? ['platform', ...LANES] : [...LANES]
  const first = story.findIndex(({ shows }) => shows)
  const last = story.findLastIndex(({ shows }) => shows)
  const rows = story.map(({ lane, text, shows, details }, at) => {
    const classes = [
      lane === 'fault' && 'fault',
      shows && 'cited',
      at > first && at <= last && 'from-above',
      at >= first && at < last && 'to-below',
    ]
    const column = lane === 'fault' ? '2 / -1' : `${lanes.indexOf(lane) + 2}`
    return html`<li class="${classes.filter(Boolean).join(' ')}"><span class="step">${at + 1}</span><span class="event" style="--column: ${column}"><span class="lane">${lane}</span> ${text}</span>${details && preformatted(details)}</li>`
  })
  const widths = lanes.map((lane) =>
    story.some((line) => line.lane === lane) ? `minmax(0, ${WIDE_LANES.includes(lane) ? 3 : 2}fr)` : '5em',
  )
  return html`<div class="timeline" style="--lanes: ${widths.join(' ')}">
<div class="lanes" aria-hidden="true"><span></span>${lanes.map((lane) => html`<span>${lane}</span>`)}</div><ol>${rows}</ol></div>`
}
