import { INK } from '../chart-picture.ts'

const themed = (ink: string, name: string): string =>
  `svg [fill="${ink}"] { fill: var(--${name}) } svg [stroke="${ink}"] { stroke: var(--${name}) }`

/** For a table that is wider than the page. Its headings stay in view. */
const scrolling = (table: string): string =>
  `${table} { overflow: auto; max-height: 90vh } ${table} td { min-width: 7rem } ${table} small { display: none }
  ${table} tbody th { position: sticky; left: 0; min-width: 8rem; background: var(--paper) }`

export const STYLE: string = `
:root { color-scheme: light dark; --paper: #fff; --ink: #1f2430; --soft: #5b6270; --faint: #9aa0ab; --box: #f3f4f7; --line: #d9dce3;
  --bad: #c62828; --bad-box: #fdecec; --good: #1b7a3d; --open: #8a5a00; --open-box: #fff3d6; --good-box: #e8f5ec }
@media screen and (prefers-color-scheme: dark) { :root { --paper: #14171c; --ink: #e6e8ec; --soft: #a3a9b5; --faint: #656c79; --box: #21252d; --line: #353a45;
  --bad: #ff8a80; --bad-box: #3a1d1d; --good: #6fd590; --open: #f2c14e; --open-box: #3a3015; --good-box: #17301f } }
* { box-sizing: border-box }
body { margin: 0 auto; max-width: 72rem; padding: 1.5rem 1rem 4rem; background: var(--paper); color: var(--ink); font: 15px/1.45 system-ui, sans-serif; overflow-wrap: break-word }
h1 { font-size: 1.5rem; margin: 0 0 .3rem } h2 { font-size: 1.2rem; margin: 2.2rem 0 .5rem } h3 { font-size: 1.05rem; margin: 0 }
p { margin: .3rem 0 } a { color: inherit } summary { cursor: pointer; color: var(--soft); margin-top: .5rem }
code { font: .88em ui-monospace, monospace; overflow-wrap: anywhere }
.soft { color: var(--soft) } .fails, .broken { color: var(--bad) } .holds { color: var(--good) } .open { color: var(--open) } .excused { color: var(--soft) }
.fail { --tone: var(--bad) } .pass { --tone: var(--good) } .incomplete, .mixed { --tone: var(--open) }
header { border-left: 5px solid var(--tone); padding: .1rem .8rem; margin: .8rem 0 } .verdict { font-size: 1.1rem } .verdict b { color: var(--tone) }
span.fails, span.broken { font-weight: 600 } span.fails::before, span.broken::before { content: "✗ " }
span.fails { background: var(--bad); color: var(--paper); padding: .1rem .3rem; border-radius: 4px; box-decoration-break: clone }
.legend { list-style: none; padding: 0; margin: .5rem 0; font-size: .88rem; color: var(--soft) } .legend li { margin: .25rem 0 } .legend span { font-weight: 600 }
pre { font: .82rem/1.4 ui-monospace, monospace; white-space: pre-wrap; overflow-wrap: anywhere; margin: .3rem 0; padding: .4rem .6rem; border: 1px solid var(--line); border-radius: 6px }
.added { background: var(--good-box) } .removed { background: var(--bad-box) }
.wide { overflow-x: auto }
table { border-collapse: collapse; width: 100% } th, td { text-align: left; vertical-align: top; padding: .35rem .8rem .35rem 0; border-bottom: 1px solid var(--line) }
td { overflow-wrap: anywhere } .matrix td, .costs td { overflow-wrap: normal } tbody th { font-weight: 400 } small { display: block; color: var(--soft) }
thead th, .lanes { position: sticky; top: 0; z-index: 2; background: var(--paper) } .costs { max-width: 44rem }
.failure { border: 1px solid var(--line); border-radius: 8px; padding: 1rem; margin: 1rem 0 }
.timeline { margin: .8rem 0; font-size: .88rem } .timeline ol { list-style: none; margin: 0; padding: 0 }
.timeline li, .lanes { display: grid; grid-template-columns: 2.2rem var(--lanes); column-gap: 6px } .timeline pre { grid-column: 2 / -1 }
.lanes { font-weight: 600; color: var(--soft); margin-bottom: .3rem } .lanes span + span { border-bottom: 2px solid var(--line); padding: 0 .5rem }
.timeline li { padding: 2px 0; align-items: center; position: relative }
.step { grid-row: 1 / span 2; width: 1.6rem; line-height: 1.6rem; text-align: center; border-radius: 50%; color: var(--soft); z-index: 1 }
.event { grid-column: var(--column); background: var(--box); border: 1px solid var(--line); border-radius: 6px; padding: .25rem .5rem; min-width: 0 }
.lane { position: absolute; clip-path: inset(50%); font-weight: 600; color: var(--soft) }
.cited .event { border: 2px solid var(--bad); background: var(--bad-box) } .cited .step { background: var(--bad); color: var(--paper); font-weight: 700 }
.from-above::before, .to-below::after { content: ""; position: absolute; left: calc(.8rem - 1px); height: 50%; border-left: 3px solid var(--bad) }
.from-above::before { top: 0 } .to-below::after { bottom: 0 }
.from-above:not(.cited) .step { background: var(--paper) }
.fault .event { background: var(--open-box); border: 2px dashed var(--open); font-weight: 600; text-align: center }
.path { display: flex; flex-wrap: wrap; column-gap: 2rem } figure { margin: .5rem 0; min-width: 0; max-width: 100% } figcaption { font-weight: 600 }
svg { max-width: 100%; min-width: var(--least); height: auto; display: block; margin: .5rem 0 } svg [fill="white"] { fill: none }
${themed(INK.plain, 'ink')} ${themed(INK.faint, 'faint')} ${themed(INK.path, 'bad')} ${themed(INK.box, 'box')} ${themed(INK.crash, 'open')}
@media screen and (max-width: 70rem) { ${scrolling('.many')} } @media screen { ${scrolling('.most')} }
@media screen and (max-width: 44rem) { .lanes { display: none } .timeline li { grid-template-columns: 2rem minmax(0, 1fr) } .event { grid-column: 2 }
  .lane { position: static; clip-path: none } .fault .lane { display: none } .failure { padding: .6rem } }
@media print { :root { color-scheme: light; print-color-adjust: exact } body { font-size: 11px; padding: 0 } details::details-content { content-visibility: visible }
  .wide { overflow: visible } svg { min-width: 0; max-height: 24cm } thead th, .lanes { position: static } li, tr, figure { break-inside: avoid } h2, h3, summary { break-after: avoid } }
`
