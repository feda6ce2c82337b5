import { plain } from '../words.ts'

/** Text that is markup already. All else is escaped on its way in. */
export class Markup {
  readonly text: string

  constructor(text: string) {
    this.text = text
  }
}

type Part = Markup | string | number | false | undefined | readonly Part[]

export const escaped = (text: string): string => plain(text).replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`)

function textOf(part: Part): string {
  if (part instanceof Markup) return part.text
  if (typeof part === 'object') return part.map(textOf).join('')
  return part === false || part === undefined ? '' : escaped(String(part))
}

export const html = (strings: TemplateStringsArray, ...parts: Part[]): Markup =>
  new Markup(strings.map((text, at) => text + textOf(parts[at])).join(''))

/** Text that keeps its lines, such as a traceback. Those that a comparison adds or removes are marked. */
export function preformatted(lines: readonly string[]): Markup {
  const rows = lines.map(
    (line) =>
      html`<span class="${line.startsWith('+ ') ? 'added' : line.startsWith('- ') && 'removed'}">${line}</span>\n`,
  )
  return html`<pre>${rows}</pre>`
}

/** It is open in print. */
export const folded = (summary: string, content: Part): Markup =>
  html`<details><summary>${summary}</summary>${content}</details>`
