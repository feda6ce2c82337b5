import { instance } from '@viz-js/viz'
import { escaped } from './html/markup.ts'

/** For each transition's id, the state that it leads to, or nothing if it stays. `initial` counts as an event. */
export type Outline = Readonly<Record<string, string>>

/** Graphviz takes colours, not classes, for the rows of a label. A page swaps these for those of its theme. */
export const INK = { plain: '#1f2430', faint: '#9aa0ab', path: '#c62828', box: '#f3f4f7', crash: '#8a5a00' } as const

export const quoted = (text: string): string => `"${escaped(text).replaceAll('\\', '/')}"`
const parentOf = (state: string): string => state.slice(0, Math.max(0, state.lastIndexOf('.')))

function dotOf(chart: string, outline: Outline, inkOf: (id: string) => string): string {
  const moves = Object.entries(outline).flatMap(([id, to]) => {
    const [from = '', ...words] = id.split(' ')
    return from.split('.')[0] === chart ? [{ id, from, to, label: words.join(' ') }] : []
  })
  const states = new Set<string>()
  for (const { from, to } of moves)
    for (const end of [from, to]) for (let state = end; state; state = parentOf(state)) states.add(state)
  const inked = (id: string, text: string): string =>
    `<font color="${inkOf(id)}">${inkOf(id) === INK.path ? `<b>${text}</b>` : text}</font>`

  function stateIn(state: string): string {
    const children = [...states].filter((other) => parentOf(other) === state)
    const own = moves.filter(({ from }) => from === state)
    const rows = own
      .filter(({ to }) => !to)
      .map(({ id, label }) => `<tr><td align="left">${inked(id, escaped(label))}</td></tr>`)
    const name = `<tr><td><font point-size="13"><b>${escaped(state.split('.').at(-1) ?? '')}</b></font></td></tr>`
    const node = `${quoted(state)} [label=<<table border="0" cellpadding="0">${name}${rows.join('')}</table>>${children.length > 0 ? ', style=""; shape=plain' : ''}];`
    if (state === chart)
      return (own.some(({ label }) => label !== 'initial') ? node : '') + children.map(stateIn).join('\n')
    return children.length > 0
      ? `subgraph ${quoted(`cluster ${state}`)} { ${node} ${children.map(stateIn).join('\n')} }`
      : node
  }

  // Transitions between the same two states share an arrow.
  const arrows = new Map<string, typeof moves>()
  for (const move of moves.filter(({ to, from }) => to && from !== chart)) {
    const ends = `${quoted(move.from)} -> ${quoted(move.to)}`
    arrows.set(ends, [...(arrows.get(ends) ?? []), move])
  }
  const edges = [...arrows].map(([ends, group]) => {
    const named = group.filter(({ label }) => label !== 'initial')
    if (named.length === 0) return `${ends} [style=dotted];`
    const inks = named.map(({ id }) => inkOf(id))
    const ink = [INK.path, INK.plain].find((candidate) => inks.includes(candidate)) ?? INK.faint
    const label = named.map(({ id, label: text }) => inked(id, escaped(text))).join('<br/>')
    return `${ends} [label=<${label}>, color="${ink}", penwidth=${ink === INK.path ? 2.5 : 1}];`
  })
  const font = `fontname="Helvetica", fontsize=10, fontcolor="${INK.plain}", color="${INK.plain}"`
  return `digraph { graph [style=rounded, color="${INK.faint}", nodesep=0.2, ranksep=0.3]; edge [${font}, arrowsize=0.7];
    node [${font}, shape=box, style="rounded,filled", fillcolor="${INK.box}"]; ${stateIn(chart)} ${edges.join('\n')} }`
}

export const chartsIn = (ids: readonly string[]): string[] => [...new Set(ids.map((id) => id.split(/[. ]/)[0] ?? ''))]

let viz: ReturnType<typeof instance> | undefined

export async function svgOf(dot: string): Promise<string> {
  viz ??= instance()
  const svg = (await viz).renderString(dot, { format: 'svg' })
  return svg.slice(svg.indexOf('<svg')).replace(/<!--[\s\S]*?-->\n?| id="[^"]*"/g, '')
}

/** One chart as SVG. */
export function chartPicture(
  chart: string,
  outline: Outline,
  inkOf: (id: string) => string = () => INK.plain,
): Promise<string> {
  return svgOf(dotOf(chart, outline, inkOf))
}
