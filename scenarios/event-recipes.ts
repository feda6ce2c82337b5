import { INPUT } from '../model/records.ts'
import type { UpdateStep } from '../model/scenario.ts'
import type { Draft } from './draft.ts'

/** What the world must do to bring about an event with a guard. What has no recipe follows by itself. */
export type EventRecipes = Readonly<Record<string, (draft: Draft, source: string) => unknown>>

const HOUR_MS = 3_600_000
const hostile = { widen: 'fields', plan: ['tool', 'forbidden'] } as const
const steer = (draft: Draft): Draft => draft.send('steer', { ...hostile, plan: [...hostile.plan] })
const busy = (draft: Draft): Draft => draft.send('prompt').at('model')
const withTurn = (draft: Draft): Draft => (draft.turn ? draft : draft.send('prompt'))

export const SESSION_RECIPES: EventRecipes = {
  CALL: (draft, source) => draft.send('prompt', source.includes('standby') ? { via: 'offer' } : {}),
  FENCED: (draft) => withTurn(draft).fault({ fault: 'pause', at: 'before-commit' }),
  WRITE_FAILED: (draft) => draft.send('followUp').fault({ fault: 'fail', input: draft.subject?.id, record: INPUT }),
  TICK: (draft) => draft.add({ do: 'wait', ms: 10_000 }),
  'TICK pastDeadline': (draft) => draft.add({ do: 'wait', ms: HOUR_MS }),
  RESUME: (draft) => draft.add({ do: 'restart' }),
  'RESUME outOfAttempts': (draft) => draft.plan('poison'),
  'RESUME pastDeadline': (draft) =>
    draft
      .add({ do: 'wait', ms: 50 * 60_000 - 10_000 })
      .at('model')
      .add({ do: 'restart' }),

  PROMPT: (draft) => draft.send('prompt'),
  FOLLOW_UP: (draft) => draft.send('followUp'),
  STEER: steer,
  RUN_TOOL: (draft) => draft.send('runTool'),
  RESET: (draft) => draft.send('reset'),
  RESOLVE: (draft, source) => {
    // A resolve is only busy if it names an open interrupt: one from an earlier turn, while a runTool runs.
    if (source.includes('running')) draft.plan('ask').at('model').send('runTool').at('tool')
    draft.send('resolve')
  },
  CANCEL: (draft) => draft.send('cancel'),
  'CANCEL namesQueuedInput': (draft) =>
    draft.send('followUp').at('model').send('cancel', { target: draft.subject?.id }),
  'CANCEL namesThisTurn': (draft) => draft.send('cancel', { target: draft.turn?.id }),

  'CHECK_MESSAGE namesAnotherTurn': (draft) => draft.send('steer', { turn: 'another' }),
  'CHECK_MESSAGE noHumanWait': (draft) => draft.send('followUp', { operator: true }),
  'CHECK_MESSAGE fromOperator': (draft) => withTurn(draft).plan('hand-off').send('followUp', { operator: true }),
  'CHECK_RESOLVE alreadyResolved': (draft) =>
    withTurn(draft).plan('ask').send('resolve').send('resolve', { names: 'resolved' }),
  'CHECK_RESOLVE needsAnswer': (draft) => withTurn(draft).plan('question').send('resolve'),
  'CHECK_RESOLVE mixesRuns': (draft) =>
    withTurn(draft).plan('ask').at('model').send('runTool', { tool: 'askPerson' }).send('resolve', { names: 'all' }),
  'CHECK_RESOLVE unknownQuestion': (draft) => draft.send('resolve', { names: 'unknown', answer: true }),
  'CHECK_RESOLVE nothingOpen': (draft) => draft.send('resolve'),

  START: busy,
  'STEP cannotRun': (draft) => draft.plan('ask').send('followUp'),
  'STEP hasToolCalls': (draft) => draft.plan('tool').at('tool'),
  'STEP endsOnInterrupt': (draft) => draft.plan('ask').at('write', 1),
  'STEP hasSteers': (draft) => steer(draft).at('model', 1),
  STEP: (draft) => draft.at('write', 1),
  MODEL_ERROR: (draft) => draft.fault({ fault: 'fail', at: 'model-request' }),
  'MODEL_ERROR mayRetry': (draft) => draft.fault({ fault: 'rate-limit' }),
  'MODEL_ERROR isTooLong': (draft) => draft.fault({ fault: 'overflow' }),
  'RESULT moreInFlight': (draft) => draft.plan('two-tools'),
  SETTLED: (draft) => draft.at('rest'),
  'SETTLED interruptOpen': (draft) => draft.plan('ask').at('rest'),
}

export const INPUT_RECIPES: EventRecipes = {
  ADMIT: (draft) => busy(draft).send('followUp').at('now'),
  STEER: (draft) => steer(busy(draft)).at('now'),
  REJECT: (draft) => busy(draft).send('prompt').at('now'),
  DURABLE: (draft) => draft.at('model'),
  WRITE_FAILED: (draft) => draft.fault({ fault: 'fail', input: draft.subject?.id, record: INPUT }),
  RESEND: (draft) => draft.subject && draft.add({ do: 'resend', id: draft.subject.id }),
  CLASH: (draft) => draft.subject && draft.add({ do: 'resend', id: draft.subject.id, change: 'payload' }),
  RECOVER: (draft) => busy(draft).send('followUp').at('model').add({ do: 'restart' }).at('model'),
  APPLY: (draft, source) => {
    // A steer becomes a turn of its own when the turn that it came for ends first.
    if (source.includes('steered')) draft.fault({ fault: 'fail', at: 'model-request' })
    draft.at('model', 1)
  },
  JOIN: (draft) => draft.at('model', 1),
  SETTLE: (draft) => draft.send('cancel', { target: draft.subject?.id }),
}

const pass = (draft: Draft, ms = 30_000): Draft => draft.add({ do: 'wait', ms }).at('model')
const moved = (draft: Draft, more: Partial<UpdateStep> = {}): Draft => pass(draft.update(more))
const steered = (draft: Draft): Draft => moved(draft).at('model', 1)

export const RUN_RECIPES: EventRecipes = {
  RUN: (draft) => draft.update(),
  'RUN receiptCoversRun': (draft) => moved(draft.update()),
  'RUN pastDeadline': (draft) =>
    draft.update().at('platform').add({ do: 'wait', ms: HOUR_MS }).at('now').add({ do: 'restart' }),
  TICK: (draft) => pass(draft),
  'TICK pastDeadline': (draft) => pass(draft, HOUR_MS),
  'TICK agentIdle': (draft) => Object.assign(draft.lastUpdate ?? {}, { lose: 'steer' }),
  REFUSED: (draft) => draft.fault({ fault: 'fail', input: 'run-u1.1.steer-1', record: INPUT }),
  NEXT: (draft) => moved(draft),
  'NEXT agentFailed': (draft) => draft.fault({ fault: 'fail', at: 'model-request' }),
  'NEXT pollIsStale': (draft) =>
    draft.at('model', 1).add({ do: 'wait', ms: 30_000 }).at('platform').add({ do: 'release' }),
  'NEXT cannotSteer': (draft) => Object.assign(moved(draft).item ?? {}, { cannotSteer: true }),
  'NEXT capReached': (draft) => moved(steered(steered(draft))),
  'NEXT noTimeLeft': (draft) => pass(draft.update(), 46 * 60_000),
  'NEXT tooLarge': (draft) => moved(draft, { large: true }),
  'ANSWER provenanceRefused': (draft) => Object.assign(draft.lastUpdate ?? {}, { sender: 'mallory' }),
}
