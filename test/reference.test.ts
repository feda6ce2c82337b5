import { describe, expect, test } from 'vitest'
import { hostOf } from '../adapters/reference.ts'
import { replay } from '../engine/commands/replay.ts'
import { count, emptyStats } from '../engine/results/stats.ts'
import { sweep } from '../engine/search/sweep.ts'
import { Executor } from '../engine/simulation/executor.ts'
import { reference } from '../impl/design.ts'
import { MemoryMedium } from '../impl/stores/memory.ts'
import { Disk } from '../model/disk.ts'
import { GRANTS } from '../model/grants.ts'
import { RULES } from '../properties/index.ts'
import { play, send, target } from './helpers.ts'

// What the reference promises beyond the rules, which any runtime may do another way.

const prompt = (...plan) => send('p', 'prompt', { plan })
const at = (moment, id, kind, more) => send(id, kind, { at: moment, ...more })
const restart = (moment) => ({ do: 'restart', at: moment })
const wait = (minutes, moment) => ({ do: 'wait', ms: minutes * 60_000, at: moment })
const fail = (where, more) => ({ fault: 'fail', at: where, ...more })

/** Each input's receipts and records, the model's last conversation, and the tools that ran. */
async function seen(steps, faults) {
  const { events } = await play('reference', { steps, faults, narrow: ['main'], calm: false })
  const of = (type) => events.filter((event) => event.type === type)
  const committed = of('commit').flatMap(({ append }) => of('append').find((event) => event.append === append).records)
  const lives = {}
  for (const { call, input } of of('call')) {
    const answers = events
      .filter((event) => event.call === call && event.type !== 'call')
      .map(({ receipt }) => receipt?.reason ?? receipt?.status ?? 'error')
    lives[input.id] = [...(lives[input.id] ?? []), ...answers]
  }
  for (const { type, inputId, outcome } of committed)
    if (inputId && type !== 'harness.input') lives[inputId].push(outcome ?? type.split('.')[2])
  const last = of('request')
    .at(-1)
    ?.request.messages.map(({ role, text }) => /\[\[(.*)\]\]/.exec(text)?.[1] ?? (role === 'assistant' ? '-' : text))
  const summary = Object.fromEntries(Object.entries(lives).map(([id, life]) => [id, life.join(' ')]))
  return {
    ...summary,
    last: last?.join(' '),
    asked: of('request').length,
    ran: of('effect')
      .map(({ effect }) => effect.call.name)
      .join(' '),
  }
}

const DONE = 'accepted applied completed'
const WAITS = 'accepted applied interrupted'

const CASES = [
  [
    'tools run side by side',
    [prompt('two-tools')],
    { p: DONE, last: 'p - ok: call_1_1_0 ok: call_1_1_1', ran: 'lookup lookup', asked: 2 },
  ],
  [
    'a tool that is not granted has no effect',
    [prompt('forbidden')],
    { last: 'p - error: the tool is not allowed', ran: '' },
  ],
  [
    'a steer joins, and passes a follow-up',
    [prompt(), at('model', 'f', 'followUp'), at('model', 's', 'steer', { turn: 'p' })],
    { s: 'accepted joined completed', f: 'queued applied completed', last: 'p - s - f' },
  ],
  [
    'a steer whose turn fails goes ahead of the queue',
    [prompt(), at('model', 'f', 'followUp'), at('model', 's', 'steer')],
    { p: 'accepted applied failed', s: DONE, last: 'p s - f' },
    [fail('model-request')],
  ],
  [
    'one that named that turn fails, and holds back no other',
    [prompt(), at('model', 's', 'steer'), at('model', 't', 'steer', { turn: 'p' }), at('model', 'u', 'steer')],
    { t: 'accepted applied failed', u: DONE, last: 'p s - u' },
    [fail('model-request')],
  ],
  [
    'a runTool asks no model, and takes no steer',
    [send('r', 'runTool'), at('tool', 's', 'steer')],
    { r: DONE, s: DONE, ran: 'lookup', last: 's' },
  ],
  [
    'a reset waits its turn, and clears the conversation',
    [prompt(), at('model', 'r', 'reset'), send('q', 'prompt')],
    { r: 'queued applied completed', last: 'q', asked: 2 },
  ],
  [
    'a cancel ends the turn and its calls',
    [prompt('tool'), at('tool', 'c', 'cancel', { target: 'p' }), send('q', 'prompt')],
    { p: 'accepted applied aborted', c: 'accepted completed', last: 'p - error: the turn aborted q' },
  ],
  [
    'a cancel before the commit spares the request',
    [prompt(), at('now', 'c', 'cancel', { target: 'p' })],
    { asked: 0 },
  ],
  [
    'a cancel takes input out of the queue',
    [
      prompt(),
      at('model', 'f', 'followUp'),
      at('model', 'c', 'cancel', { target: 'f' }),
      send('d', 'cancel', { target: 'p' }),
    ],
    { f: 'queued aborted', p: DONE, d: 'nothing_to_cancel rejected' },
  ],
  [
    'the model goes on when all interrupts are resolved',
    [prompt('two-asks'), send('a', 'resolve'), restart(), send('b', 'resolve')],
    { p: WAITS, a: WAITS, b: DONE, last: 'p - ok: call_1_1_1 a b', asked: 2 },
  ],
  [
    'a question takes an answer, and a client tool none',
    [
      prompt('question', 'ask'),
      send('a', 'resolve', { answer: true }),
      send('b', 'resolve', { answer: true }),
      send('c', 'resolve', { names: 'unknown' }),
    ],
    { a: WAITS, b: 'unknown_question rejected', c: 'unknown_question rejected' },
  ],
  [
    'an operator answers a hand-off only',
    [prompt('hand-off', 'ask'), send('o', 'steer', { operator: true }), send('x', 'steer', { operator: true })],
    { o: WAITS, x: 'no_human_wait rejected', last: 'p - o' },
  ],
  [
    'a client tool can be run directly',
    [send('r', 'runTool', { tool: 'askPerson' }), send('a', 'resolve'), send('q', 'prompt')],
    { r: WAITS, a: DONE, last: 'q', asked: 1 },
  ],
  [
    'a queued message fails if an interrupt is open',
    [prompt('ask'), at('model', 'f', 'followUp'), at('model', 'r', 'runTool'), send('a', 'resolve')],
    { f: 'queued applied failed', r: 'queued applied completed', last: 'p - a' },
  ],
  [
    'a turn has 50 minutes',
    [prompt(), wait(49.9, 'model'), send('q', 'prompt'), wait(50, 'model')],
    { p: DONE, q: 'accepted applied failed' },
  ],
  ['a turn is tried ten times', [prompt('poison')], { p: `accepted ${'applied '.repeat(10)}failed` }],
  [
    'a long conversation is compacted',
    [...'abcdef'].map((id) => send(id, 'prompt')),
    { last: 'Earlier turns were compacted. e - f' },
  ],
  ['a short one is not', [...'abcde'].map((id) => send(id, 'prompt')), { last: 'a - b - c - d - e' }],
  ['one failure is retried', [prompt()], { p: DONE }, [{ fault: 'fail-once' }]],
  [
    'a lost acknowledgement is read back',
    [prompt(), send('q', 'prompt')],
    { q: DONE, asked: 2 },
    [fail('after-commit', { input: 'q' })],
  ],
  [
    'after a failure the session is read anew',
    [
      prompt('ask'),
      send('x', 'prompt'),
      at('now', 'y', 'prompt'),
      { do: 'resend', id: 'x', at: 'now' },
      send('a', 'resolve'),
    ],
    { x: 'error error', y: 'error', a: DONE },
    [fail('before-commit', { input: 'x' })],
  ],
  [
    'a host that lost its lease asks no model',
    [prompt()],
    { p: 'accepted applied applied completed', asked: 1 },
    [{ fault: 'pause', at: 'after-commit' }],
  ],
  [
    'an offer outlives a crash, once',
    [send('p', 'prompt', { via: 'offer' }), restart('now'), restart()],
    { p: 'applied completed', asked: 1 },
  ],
  [
    'one that got an error does not',
    [send('p', 'prompt', { via: 'offer' }), restart()],
    { p: 'error', asked: 0 },
    [fail('before-commit')],
  ],
  [
    'a resend waits for the first outcome',
    [prompt(), { do: 'resend', id: 'p', at: 'now' }, { do: 'resend', id: 'p', at: 'now', change: 'sender' }],
    { p: 'accepted accepted conflict applied completed' },
  ],
  [
    'a late reply is not taken for the next turn',
    [prompt('tool'), at('model', 'f', 'followUp'), at('model', 'c', 'cancel', { target: 'p' }), wait(1, 'model')],
    { ran: '', f: 'queued applied completed' },
  ],
  [
    'each new interrupt is told',
    [prompt('ask', 'ask'), send('a', 'resolve'), send('b', 'resolve')],
    { a: WAITS, b: DONE },
  ],
  [
    'an answer may not name a client tool beside a question',
    [
      prompt('question'),
      at('model', 'r', 'runTool', { tool: 'askPerson' }),
      send('a', 'resolve', { answer: true }),
      send('b', 'resolve'),
    ],
    { a: DONE, b: DONE },
  ],
  [
    'a stale failure of the old host harms nothing',
    [prompt(), send('q', 'prompt')],
    { q: DONE },
    [{ fault: 'pause', at: 'before-commit' }],
  ],
]

describe.each(CASES)('%s', (_name, steps, expected, faults) => {
  test('as documented', async () => expect(await seen(steps, faults)).toMatchObject(expected))
})

test.each(
  CASES.filter(([name]) => !name.includes('ten times') && !name.includes('compacted') && !name.includes('short')),
)('no crash breaks a rule when %s', async (_name, steps, _expected, faults) => {
  const stats = emptyStats()
  const setup = await new Executor(await target('reference')).prepare({ steps, faults, narrow: ['main'] })
  await sweep(
    setup,
    { faults: [], isFewestFirst: true },
    (played, branch) => branch.added.length > 1 || count(stats, RULES, played, branch).length > 0,
  )
  expect(Object.values(stats.rules).flatMap(({ findings }) => Object.keys(findings))).toEqual([])
  expect(stats.crashPoints).toBeGreaterThan(3)
})

describe('a host', () => {
  function hostOn(medium, clock = { now: 0 }) {
    const [told, asked] = [[], []]
    const host = hostOf(reference, medium, {
      now: () => clock.now,
      tell: (message) => told.push(message),
      ask: (ask, answer) => asked.push({ ask, answer }),
      took() {},
    })
    for (const type of ['open', 'recover']) host.command({ type, session: 's', grant: GRANTS.default })
    return { host, told, asked }
  }
  const input = { id: 'a', kind: 'runTool', tool: 'lookup', session: 's', text: 'the text' }

  test('renews its lease, and reads the log only as its owner', () => {
    const [medium, clock] = [new MemoryMedium(new Disk()), { now: 0 }]
    const owner = hostOn(medium, clock)
    expect(owner.told).toEqual([{ type: 'log', session: 's', by: 'recovery', records: [] }])
    clock.now = 20_000
    owner.host.command({ type: 'tick' })
    const other = hostOn(medium, { now: 40_000 })
    other.host.command({ type: 'send', call: 'c', input })
    expect([other.told, other.asked, medium.offers('s').length]).toEqual([[], [], 1])
  })

  test('gives up a session that another has taken', () => {
    const medium = new MemoryMedium(new Disk())
    const old = hostOn(medium)
    hostOn(medium, { now: 40_000 })
    old.host.command({ type: 'tick' })
    old.host.command({ type: 'send', call: 'c', input })
    expect([old.asked, medium.lease('s').epoch]).toEqual([[], 2])
  })

  test('does not take a session back after a failed write', () => {
    const [medium, clock] = [new MemoryMedium(new Disk()), { now: 0 }]
    const old = hostOn(medium, clock)
    old.host.command({ type: 'send', call: 'c', input })
    hostOn(medium, { now: 40_000 })
    clock.now = 99_000
    for (const attempt of [0, 1]) old.asked[attempt].answer('fail')
    expect([old.told.at(-1).type, medium.lease('s').epoch]).toEqual(['error', 2])
  })

  test('consumes an offer with the commit of its input, and passes a runTool its text', () => {
    const medium = new MemoryMedium(new Disk())
    const { host, asked } = hostOn(medium)
    host.command({ type: 'send', call: 'c', input, via: 'offer' })
    asked[0].answer('commit')
    expect(medium.offers('s')).toEqual([])
    asked[1].answer('ack')
    expect(asked[2].ask.effect.call.args).toContain('the text')
  })
})

test('on a file, a torn write leaves a part of a line, and loses nothing', async () => {
  const { events, landed } = await play('reference:jsonl-in-memory', {
    steps: [prompt(), send('q', 'prompt')],
    faults: [{ fault: 'tear', input: 'q' }],
  })
  expect(landed).toHaveLength(1)
  expect(events.findLast(({ type }) => type === 'read').records.flatMap(({ input }) => input?.id ?? [])).toEqual([
    'p',
    'probe.main',
  ])
})

test.each([
  ['follow-ups in one tick', (at) => send(`in-${at}`, 'followUp', { at: 'now', plan: ['tool'] })],
  ['sessions with an open interrupt', (at) => send(`in-${at}`, 'prompt', { session: `s${at}`, plan: ['ask'] })],
])('500 %s are not taken for a target that never rests', async (_name, step) => {
  const result = await replay(await target('reference'), { steps: Array.from({ length: 500 }, (_, at) => step(at)) })
  expect([result.verdict, result.problems]).toEqual(['pass', []])
})

test.each([
  [
    'the failure of a stale request is not taken for that of its successor',
    {
      steps: [prompt(), at('model', 'f', 'followUp'), at('model', 'q', 'prompt')],
      faults: [fail('before-commit', { input: 'f' }), fail('model-request', { input: 'p' })],
    },
  ],
  [
    'a resolve of two calls is not taken for its refused copy',
    {
      steps: [
        { do: 'send', id: 'a-1', kind: 'prompt', plan: ['two-asks'] },
        { do: 'send', id: 'a-2', kind: 'resolve', names: 'unknown', at: 'tool' },
        { do: 'send', id: 'a-3', kind: 'resolve', sender: 'bob', names: 'all' },
        { do: 'send', id: 'z-4', kind: 'resolve', sender: 'bob', names: 'all' },
        { do: 'send', id: 'z-5', kind: 'resolve', sender: 'bob', names: 'unknown', answer: true },
        { do: 'send', id: 'a-61', kind: 'resolve', names: 'resolved' },
        { do: 'resend', id: 'z-4', change: 'sender' },
      ],
      narrow: ['main'],
      faults: [
        { fault: 'pause', at: 'after-commit', input: 'a-1', record: 'harness.input' },
        { fault: 'crash', at: 'before-commit', input: 'a-3', record: 'harness.input' },
      ],
    },
  ],
  [
    "an offer does not get the receipt of a dead host's offer to another session",
    {
      steps: [
        { do: 'send', id: 'z-1', kind: 'prompt', session: 'other', sender: 'bob' },
        { do: 'send', id: 'z-2', kind: 'steer', sender: 'bob', widen: 'text', plan: ['tool'], at: 'ack' },
        { do: 'send', id: 'in-3', kind: 'steer', widen: 'fields', plan: ['tool'], at: 'model' },
        { do: 'send', id: 'in-4', kind: 'followUp', via: 'offer', at: 'model' },
        { do: 'send', id: 'in-51', kind: 'steer', session: 'other', at: 'ack' },
        { do: 'send', id: 'in-6', kind: 'runTool', sender: 'bob', tool: 'askPerson', at: 'ack', skip: 1 },
        { do: 'send', id: 'in-7', kind: 'followUp', session: 'other', sender: 'bob', via: 'offer', at: 'ack' },
      ],
      narrow: ['main', 'other'],
      order: 'newest-first',
      faults: [
        { fault: 'fail', at: 'before-commit', input: 'z-2', record: 'harness.input' },
        { fault: 'crash', at: 'before-commit', input: 'in-4', record: 'harness.input' },
      ],
    },
  ],
])('%s', async (_name, scenario) => {
  expect(await replay(await target('reference'), scenario)).toMatchObject({ verdict: 'pass', notLanded: [] })
})
