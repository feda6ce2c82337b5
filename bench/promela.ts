import { readFileSync } from 'node:fs'
import type { AdmissionCharts } from '../engine/prove/admission-model.ts'
import type { Chart, ChartState } from '../model/chart.ts'
import type { Rule } from '../properties/support/rule.ts'
import { advance, type Mark } from '../properties/support/standing.ts'

const MARKS: Mark[] = [
  'called',
  'told-accepted',
  'told-rejected',
  'told-error',
  'logged',
  'rejection-started',
  'rejection-committed',
  'ran',
  'write-failed',
  'crashed',
]
const STANDINGS = 512
const MAX_ACTIONS = 4

const array = (type: string, name: string, values: number[]): string =>
  `hidden ${type} ${name}[${values.length}] = {${values.join(',')}};`
const defines = (prefix: string, names: readonly string[], from = 0): string[] =>
  names.map((name, at) => `#define ${prefix}_${name.replaceAll('-', '_')} ${at + from}`)

/** A chart as arrays: for each state, event and column of facts, the next state and the actions. */
function tablesOf(
  prefix: string,
  chart: Chart,
  columns: string[][],
  extra: { events: string[]; actions: string[] },
): { text: string[]; states: ChartState<string, string, string>[] } {
  const events = [...new Set([...chart.edges.map(({ event }) => event), ...extra.events])]
  const actions = [
    ...new Set([
      ...chart.edges.flatMap((edge) => edge.actions.map((action) => action.replace(/\(.*/, ''))),
      ...extra.actions,
    ]),
  ]
  const states = new Set([chart.initial])
  const moves = []
  for (const state of states) {
    for (const type of events) {
      for (const facts of columns) {
        const move = state.derive({ type, facts })
        states.add(move.to)
        moves.push(move)
      }
    }
  }
  const numbered = [...states]
  const steps = moves.flatMap((move) =>
    Array.from({ length: MAX_ACTIONS }, (_, at) => actions.indexOf(move.actions[at]?.type ?? '') + 1),
  )
  const text = [
    `#define ${prefix}_EVENTS ${events.length}`,
    ...defines(`${prefix}E`, events),
    ...defines(`${prefix}A`, actions, 1),
    array(
      'byte',
      `${prefix}next`,
      moves.map(({ to }) => numbered.indexOf(to)),
    ),
    array('byte', `${prefix}acts`, steps),
  ]
  return { text, states: numbered }
}

/** The admission model for spin: the tables of the same charts and rules, and `admission.pml` to run their actions. */
export function promelaOf(
  { inputChart, sessionChart }: AdmissionCharts,
  rules: readonly Rule[],
  inputs: number,
): string {
  const input = tablesOf('I', inputChart as unknown as Chart, [[]], {
    events: ['LOGGED'],
    actions: ['awaitLogged', 'ignoreWriteFailure'],
  })
  const session = tablesOf('S', sessionChart as Chart, [[], ['owesReply'], ['hasSteers'], ['hasSteers', 'owesReply']], {
    events: [],
    actions: [],
  })
  const having = (name: string, ...names: string[]): string =>
    array(
      'byte',
      name,
      input.states.map((state) => Number(names.some((each) => state.is(each)))),
    )
  const steps = MARKS.flatMap((mark) => Array.from({ length: STANDINGS }, (_, standing) => ({ mark, standing })))
  return [
    `#define N ${inputs}`,
    ...input.text,
    ...session.text,
    ...['absent', 'running', 'joined', 'rejected'].map((name) => having(`is_${name}`, name)),
    having('is_queued', 'admitted', 'steered', 'recovered'),
    ...defines('M', MARKS),
    array(
      'short',
      'advanced',
      steps.map(({ mark, standing }) => advance(standing, mark)),
    ),
    array(
      'byte',
      'breaks',
      steps.map(({ mark, standing }) => Number(rules.some(({ check }) => typeof check?.(standing, mark) === 'object'))),
    ),
    readFileSync(new URL('admission.pml', import.meta.url), 'utf8'),
  ].join('\n')
}
