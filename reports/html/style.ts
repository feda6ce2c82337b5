import { INK } from '../chart-picture.ts'

const themed = (ink: string, name: string): string =>
  `svg [fill="${ink}"] { fill: var(--${name}) } svg [stroke="${ink}"] { stroke: var(--${name}) }`

export const STYLE: string = `
:root { color-scheme: light dark; --paper: #fff; --ink: #1f2430; --soft: #5b6270; --faint: #9aa0ab; --box: #f3f4f7; --line: #d9dce3;
  --bad: #c62828; --bad-box: #fdecec; --good: #1b7a3d; --open: #8a5a00; --open-box: #fff3d6 }
@media (prefers-color-scheme: dark) { :root { --paper: #14171c; --ink: #e6e8ec; --soft: #a3a9b5; --faint: #656c79; --box: #21252d; --line: #353a45;
  --bad: #ff8a80; --bad-box: #3a1d1d; --good: #6fd590; --open: #f2c14e; --open-box: #3a3015 } }
* { box-sizing: border-box }
body { margin: 0 auto; max-width: 72rem; padding: 1.5rem 1rem 4rem; background: var(--paper); color: var(--ink); font: 15px/1.45 system-ui, sans-serif; overflow-wrap: break-word }
h1 { font-size: 1.5rem; margin: 0 0 .3rem } h2 { font-size: 1.2rem; margin: 2.2rem 0 .5rem } h3 { font-size: 1.05rem; margin: 0 }
p { margin: .3rem 0 } a { color: inherit } summary { cursor: pointer; color: var(--soft); margin-top: .5rem }
code { font: .88em ui-monospace, monospace; overflow-wrap: anywhere }
.soft { color: var(--soft) } .fail, .fails { color: var(--bad) } .pass, .holds { color: var(--good) } .incomplete, .open { color: var(--open) } .excused { color: var(--soft) }
.verdict { font-size: 1.1rem }
.wide { overflow-x: auto }
table { border-collapse: collapse; width: 100% } th, td { text-align: left; vertical-align: top; padding: .35rem .8rem .35rem 0; border-bottom: 1px solid var(--line) }
tbody th { font-weight: 400 } tbody th small { display: block; color: var(--soft) } td.fails { font-weight: 600 }
.failure { border: 1px solid var(--line); border-radius: 8px; padding: 1rem; margin: 1rem 0 }
.timeline { margin: .8rem 0; font-size: .88rem } .timeline ol { list-style: none; margin: 0; padding: 0 }
.timeline li, .lanes { display: grid; grid-template-columns: 2.2rem var(--lanes); column-gap: 6px; position: relative }
.lanes { font-weight: 600; color: var(--soft); margin-bottom: .3rem } .lanes span + span { border-bottom: 2px solid var(--line); padding: 0 .5rem }
.timeline li { padding: 2px 0; align-items: center }
.step { width: 1.6rem; line-height: 1.6rem; text-align: center; border-radius: 50%; color: var(--soft); z-index: 1 }
.event { grid-column: var(--column); background: var(--box); border: 1px solid var(--line); border-radius: 6px; padding: .25rem .5rem; min-width: 0 }
.lane { position: absolute; clip-path: inset(50%); font-weight: 600; color: var(--soft) }
.cited .event { border: 2px solid var(--bad); background: var(--bad-box) } .cited .step { background: var(--bad); color: var(--paper); font-weight: 700 }
.from-above::before, .to-below::after { content: ""; position: absolute; left: calc(.8rem - 1px); height: 50%; border-left: 3px solid var(--bad) }
.from-above::before { top: 0 } .to-below::after { bottom: 0 }
.from-above:not(.cited) .step { background: var(--paper) }
.fault .event { background: var(--open-box); border: 2px dashed var(--open); font-weight: 600; text-align: center }
svg { max-width: 100%; min-width: 34rem; height: auto; display: block; margin: .5rem 0 } svg [fill="white"] { fill: none }
${themed(INK.plain, 'ink')} ${themed(INK.faint, 'faint')} ${themed(INK.path, 'bad')} ${themed(INK.box, 'box')}
@media (max-width: 44rem) { .lanes { display: none } .timeline li { grid-template-columns: 2rem minmax(0, 1fr) } .event { grid-column: 2 }
  .lane { position: static; clip-path: none } .fault .lane { display: none } .failure { padding: .6rem } }
`
