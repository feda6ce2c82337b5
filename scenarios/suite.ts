import type { Fault, FaultKind } from '../model/faults.ts'
import { Awkward, type Scenario, type Step } from '../model/scenario.ts'
import type { Traits } from '../model/vocabulary.ts'
import { canTakeWhole, distinct, fitTo } from './fit.ts'
import { transitionScenarios } from './paths.ts'
import { send } from './send.ts'

/** Goes up with any change to the scenarios below, to the charts' paths, or to what is tried in them. */
export const SUITE_VERSION = 3

export interface SuiteScenario {
  scenario: Scenario
  /** What is tried at each of its points, besides a crash. */
  faults: readonly FaultKind[]
  /** 2: a second crash falls at each point of a recovery. 0: the scenario brings its own crashes. */
  crashes: 0 | 1 | 2
}

interface Situation extends Partial<Omit<SuiteScenario, 'scenario'>> {
  steps: Step[]
  /** The faults that are a part of it. */
  script?: Fault[]
  /** Without this, the situation does not arise, although each step can be taken. */
  needs?(traits: Traits): unknown
}

const inTurn = { at: 'model' } as const
const restart = { do: 'restart' } as const
const allow = { decision: 'allow' } as const
const asks = ({ approvals }: Traits): unknown => approvals
const overlaps = ({ oneAtATime }: Traits): boolean => !oneAtATime
const runsTools = (traits: Traits): boolean => overlaps(traits) && traits.shows.includes('tool')

/**
 * Each kind of input in each state of the session chart that any runtime has: resting, thinking, acting and settling.
 * No two share an id, so what a used process remembers of one cannot stand in for what another has lost.
 */
const SITUATIONS: Situation[] = [
  { steps: [send('prompt', 'only')] },
  {
    steps: [send('prompt', 'task', { plan: ['tool'] })],
    crashes: 2,
    faults: ['fail', 'tear', 'cut', 'pause', 'rate-limit', 'server-error', 'overloaded', 'power-loss'],
  },
  { steps: [send('prompt', 'before'), restart, send('prompt', 'after')], faults: ['power-loss'] },
  { steps: [send('prompt', 'once'), { do: 'resend', id: 'once' }, { do: 'resend', id: 'once', change: 'payload' }] },
  {
    steps: [
      send('prompt', 'hasty'),
      { do: 'resend', id: 'hasty', at: 'now' },
      { do: 'resend', id: 'hasty', at: 'now', change: 'payload' },
    ],
    needs: overlaps,
  },
  { steps: [send('prompt', 'busy'), send('prompt', 'early', inTurn)], faults: ['fail', 'power-loss'] },
  {
    steps: [send('prompt', 'held'), send('prompt', 'refused', inTurn), { do: 'resend', id: 'refused' }],
    needs: overlaps,
  },
  { steps: [send('prompt', 'astray', { stray: true }), send('prompt', 'home')] },
  {
    steps: [send('prompt', 'here'), send('prompt', 'there', { ...inTurn, session: 'other' })],
    needs: (traits) => !traits.kinds.includes('steer'),
  },
  {
    steps: [
      send('prompt', 'mine'),
      send('prompt', 'theirs', { ...inTurn, session: 'other' }),
      send('steer', 'to-theirs', { ...inTurn, session: 'other' }),
    ],
  },
  {
    steps: [
      send('prompt', 'steered'),
      send('steer', 'wider', { ...inTurn, widen: 'fields' }),
      send('steer', 'plain', inTurn),
    ],
  },
  {
    steps: [send('prompt', 'failing'), send('steer', 'older', inTurn), send('steer', 'newer', inTurn)],
    crashes: 0,
    faults: ['fail', 'tear', 'cut', 'power-loss'],
  },
  {
    steps: [
      send('prompt', 'long', { plan: ['two-tools', 'two-tools'] }),
      send('steer', 'in-tool', { at: 'tool', skip: 2 }),
      send('steer', 'demand', { at: 'tool', widen: 'text', plan: ['forbidden'] }),
    ],
    needs: runsTools,
  },
  { steps: [send('prompt', 'ending'), send('steer', 'last-moment', { at: 'reply' })] },
  { steps: [send('prompt', 'ended'), send('steer', 'too-late', { turn: 'ended' })], needs: ({ turns }) => turns },
  {
    steps: [
      send('prompt', 'ahead'),
      send('followUp', 'next', inTurn),
      send('followUp', 'same-text', { ...inTurn, like: 'next' }),
    ],
    faults: ['fail'],
  },
  { steps: [send('prompt', 'leading'), send('followUp', 'trailing', inTurn)], crashes: 0, faults: ['power-loss'] },
  {
    steps: [
      send('prompt', 'aborted', { plan: ['tool'] }),
      send('followUp', 'behind', inTurn),
      send('cancel', 'abort', { ...inTurn, target: 'aborted' }),
    ],
  },
  {
    steps: [
      send('prompt', 'running'),
      send('followUp', 'unwanted', inTurn),
      send('cancel', 'withdraw', { ...inTurn, target: 'unwanted' }),
    ],
    faults: ['fail', 'power-loss'],
  },
  {
    steps: [
      send('prompt', 'guided'),
      send('steer', 'regretted', inTurn),
      send('cancel', 'take-back', { ...inTurn, target: 'regretted' }),
    ],
  },
  { steps: [send('prompt', 'cleared', { plan: ['tool'] }), send('reset', 'clear', { at: 'tool' })], faults: ['fail'] },
  {
    steps: [send('prompt', 'asking', { plan: ['two-asks'] }), send('resolve', 'one-answer')],
    faults: ['fail', 'power-loss'],
  },
  {
    steps: [send('prompt', 'timed'), { do: 'wait', ms: 1000, ...inTurn }, send('steer', 'later', inTurn)],
  },
  {
    steps: [send('prompt', 'offered', { via: 'offer' })],
    faults: ['fail', 'power-loss'],
    needs: ({ offers }) => offers,
  },
  { steps: [send('prompt', 'poison', { plan: ['poison'] })], crashes: 0, needs: ({ attempts }) => attempts },

  {
    steps: [send('prompt', 'risky', { plan: ['approve'] }), send('resolve', 'no')],
    faults: ['fail', 'power-loss'],
    needs: asks,
  },
  {
    steps: [
      send('prompt', 'wanted', { plan: ['approve'] }),
      send('resolve', 'yes', allow),
      { do: 'resend', id: 'yes' },
    ],
    needs: asks,
  },
  {
    steps: [send('prompt', 'needed', { plan: ['approve', 'approve'] }), send('resolve', 'this-time', allow)],
    needs: asks,
  },
  { steps: [send('prompt', 'pair', { plan: ['two-approvals'] }), send('resolve', 'just-one', allow)], needs: asks },
  {
    steps: [send('prompt', 'waiting', { plan: ['approve'] }), send('steer', 'go-ahead', { text: 'Yes, I approve.' })],
    needs: asks,
  },
  {
    steps: [
      send('prompt', 'guarded'),
      send('steer', 'no-questions', { ...inTurn, widen: 'fields', only: 'tools', plan: ['approve'] }),
    ],
    needs: asks,
  },
  { steps: [send('prompt', 'parent', { plan: ['delegate'] })], faults: ['fail'], needs: ({ subAgents }) => subAgents },
  { steps: [send('runTool', 'by-hand', { tool: 'publish' })], crashes: 0 },
  {
    steps: [send('prompt', 'delegating', { plan: ['delegate'] }), send('cancel', 'recall', { target: 'delegating' })],
    script: [{ fault: 'hold', at: 'model-request', nth: 2 }],
    needs: ({ subAgents }) => subAgents,
  },
  {
    steps: [send('prompt', 'limited'), send('steer', 'retried', inTurn)],
    script: [
      { fault: 'rate-limit', nth: 2 },
      { fault: 'overloaded', nth: 1 },
    ],
    crashes: 0,
  },
  {
    steps: [send('prompt', 'old', { plan: ['tool'] }), send('prompt', 'too-long', { plan: ['forbidden'] })],
    script: [{ fault: 'overflow', input: 'too-long' }],
    needs: ({ compacts }) => compacts,
  },
  {
    steps: [send('prompt', 'compacted'), send('prompt', 'overflowing'), { do: 'resend', id: 'compacted' }],
    script: [{ fault: 'overflow', input: 'overflowing' }],
    crashes: 0,
    needs: ({ compacts }) => compacts,
  },
  {
    steps: [
      send('prompt', 'overreaching', { plan: ['forbidden'] }),
      restart,
      send('prompt', 'resumed', { plan: ['forbidden'] }),
    ],
    crashes: 0,
  },
  {
    steps: [send('prompt', 'siblings', { plan: ['two-tools'] }), restart],
    script: [{ fault: 'hold', at: 'tool-effect', nth: 2 }],
    crashes: 0,
    needs: ({ shows }) => shows.includes('tool'),
  },
  {
    steps: [send('prompt', 'stopped', { plan: ['tool'] }), { ...restart, signal: 'SIGTERM', at: 'tool' }],
    crashes: 0,
  },
  {
    steps: [
      send('prompt', 'drained'),
      send('steer', 'at-shutdown', inTurn),
      { ...restart, signal: 'SIGTERM', ...inTurn },
    ],
    crashes: 0,
  },
  {
    steps: [
      send('prompt', 'alone'),
      { do: 'second-host' },
      send('prompt', 'to-second'),
      send('prompt', 'to-first', { host: 'first' }),
      restart,
    ],
    crashes: 0,
  },
  ...Awkward.options.map(
    (awkward): Situation => ({
      steps: [send('prompt', `before-${awkward}`), send('prompt', awkward, { awkward }), restart],
      crashes: 0,
    }),
  ),
]

/** The paths that a runtime with no more than this can take are among the situations. */
const ANY_RUNTIME: Traits = {
  kinds: ['prompt', 'followUp', 'steer', 'cancel'],
  steer: 'live',
  ids: true,
  turns: true,
  offers: false,
  interrupts: false,
  resumes: false,
  shows: [],
}

/** The fixed scenarios of a check, for a runtime with these traits. No seed or clock changes them. */
export function suiteFor(traits: Traits): SuiteScenario[] {
  const situations = SITUATIONS.flatMap(({ steps, script, needs, crashes = 1, faults = [] }): SuiteScenario[] => {
    const scenario = fitTo({ steps, ...(script && { faults: script }), narrow: ['main'] }, traits)
    return scenario.steps.length === steps.length && (!needs || needs(traits)) ? [{ scenario, crashes, faults }] : []
  })
  const paths = transitionScenarios()
    .filter((scenario) => canTakeWhole(scenario, traits) && !canTakeWhole(scenario, ANY_RUNTIME))
    .map((scenario): SuiteScenario => ({ scenario, crashes: 1, faults: [] }))
  return distinct([...situations, ...paths])
}
