import type { ChartPath } from '../model/result.ts'
import type { Outline } from './chart-picture.ts'
import { INK, quoted, svgOf } from './chart-picture.ts'
import { escaped } from './html/markup.ts'

/** A chart's parallel regions, or the chart itself if it has none. */
function regionOf(state: string, outline: Outline): string {
  const [chart = '', region] = state.split('.')
  return `${chart} initial` in outline ? chart : `${chart}.${region}`
}

/** The innermost state that is entered with this one. */
function leafOf(state: string, outline: Outline): string {
  const inner = outline[`${state} initial`]
  return inner?.startsWith(`${state}.`) ? leafOf(inner, outline) : state
}

const sourceOf = (id: string): string => id.split(' ')[0] as string
const eventOf = (id: string): string => id.split(' ')[1] as string
const inked = (ink: string, text: string): string => `<font color="${ink}"><b>${escaped(text)}</b></font>`

/** The numbered labels of one region: by arrow, and by state for the moves that stay there and for crashes. */
function labelsOf(region: string, { moves }: ChartPath, outline: Outline): Map<string, string[]> {
  const labels = new Map<string, string[]>()
  const add = (place: string, label: string): unknown => labels.set(place, [...(labels.get(place) ?? []), label])
  const initial = leafOf(region, outline)
  let state = initial
  for (const [at, move] of moves.entries()) {
    if (move === 'crash') {
      add(quoted(state), inked(INK.crash, `${at + 1} CRASH`))
      state = initial
      continue
    }
    for (const id of move.filter(
      (each) => Object.hasOwn(outline, each) && regionOf(sourceOf(each), outline) === region,
    )) {
      const from = leafOf(sourceOf(id), outline)
      state = leafOf(outline[id] || from, outline)
      add(
        outline[id] ? `${quoted(from)} -> ${quoted(state)}` : quoted(from),
        inked(INK.path, `${at + 1} ${eventOf(id)}`),
      )
    }
  }
  return labels
}

function dotOf(region: string, path: ChartPath, outline: Outline): string {
  const labels = labelsOf(region, path, outline)
  const ends = Object.entries(outline)
    .filter(([id, to]) => to && eventOf(id) !== 'initial' && regionOf(to, outline) === region)
    .map(([id, to]) => [leafOf(sourceOf(id), outline), leafOf(to, outline)])
  const isVisited = (state: string): boolean => [...labels.keys()].some((place) => place.includes(quoted(state)))
  const nodes = [...new Set(ends.flat())].map((state) => {
    const ink = isVisited(state) ? INK.plain : INK.faint
    const rows = [escaped(state.split('.').at(-1) ?? ''), ...(labels.get(quoted(state)) ?? [])]
    return `${quoted(state)} [label=<${rows.join('<br/>')}>, color="${ink}", fontcolor="${ink}"];`
  })
  const edges = [...new Set(ends.map((pair) => pair.map(quoted).join(' -> ')))].map((arrow) => {
    const own = labels.get(arrow)
    return `${arrow} [${own ? `label=<${own.map((label) => `&#160;${label}`).join('<br/>')}>, color="${INK.path}", penwidth=2, weight=4` : `color="${INK.faint}"`}];`
  })
  return `digraph { graph [nodesep=0.12, ranksep=0.18]; edge [fontname="Helvetica", fontsize=11, arrowsize=0.6];
    node [fontname="Helvetica", fontsize=11, shape=box, style="rounded,filled", fillcolor="${INK.box}", margin="0.08,0.04", height=0.3, width=0.5];
    ${nodes.join('\n')} ${edges.join('\n')} }`
}

/** One input's way as SVG: a picture for each region that it moves in, narrow enough for a phone. */
export function pathPictures(path: ChartPath, outline: Outline): Promise<[region: string, svg: string][]> {
  const taken = path.moves.flat().filter((id) => Object.hasOwn(outline, id))
  const regions = [...new Set(taken.map((id) => regionOf(sourceOf(id), outline)))]
  return Promise.all(
    regions.map(async (region) => [region, await svgOf(dotOf(region, path, outline))] as [string, string]),
  )
}
