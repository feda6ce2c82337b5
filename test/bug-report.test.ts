import { describe, expect, test } from 'vitest'
import { INPUT, REJECTED } from '../model/records.ts'
import { play, send } from './helpers.ts'

const asks = (play) => send('turn', 'prompt', { plan: [play] })
const x = (kind, more) => send('x', kind, more)

/** Each way to be rejected after admission. The last step is the input that is rejected. */
const REASONS = [
  ['pending_interrupts', 'followUp', [asks('ask'), x('followUp')]],
  ['pending_interrupts', 'prompt', [asks('ask'), x('prompt')]],
  ['pending_interrupts', 'steer', [asks('ask'), x('steer')]],
  ['pending_interrupts', 'runTool', [asks('ask'), x('runTool')]],
  ['pending_interrupts', 'reset', [asks('ask'), x('reset')]],
  ['busy', 'prompt', [send('turn', 'prompt'), x('prompt', { at: 'model' })]],
  ['conflict', 'steer', [send('turn', 'prompt'), x('steer', { at: 'model', turn: 'another' })]],
  ['no_human_wait', 'followUp', [x('followUp', { operator: true })]],
  ['no_pending_interrupts', 'resolve', [x('resolve')]],
  ['busy', 'resolve', [asks('ask'), send('tool', 'runTool', { at: 'model' }), x('resolve', { at: 'tool' })]],
  ['use_answer', 'resolve', [asks('question'), x('resolve')]],
  [
    'mixed_runs',
    'resolve',
    [asks('ask'), send('tool', 'runTool', { at: 'model', tool: 'askPerson' }), x('resolve', { names: 'all' })],
  ],
  ['unknown_question', 'resolve', [asks('question'), x('resolve', { names: 'unknown', answer: true })]],
  ['conflict', 'resolve', [asks('ask'), send('first', 'resolve'), x('resolve', { names: 'resolved' })]],
]

const rejection = { at: 'before-commit', input: 'x', record: REJECTED }
const ofX = (records) => records.filter(({ inputId }) => inputId === 'x').map(({ type }) => type)

async function observe(id, steps, faults) {
  const world = await play(id, { steps, faults, calm: false })
  const { events } = world
  const calls = events.filter((event) => event.type === 'call' && event.input.id === 'x').map(({ call }) => call)
  const carrier = events.findLast((event) => event.type === 'append' && ofX(event.records).includes(REJECTED))
  expect(world.waiting, 'faults that did not land').toEqual([])
  return {
    answers: events.filter((event) => event.type !== 'call' && calls.includes(event.call)),
    reads: events.filter((event) => event.type === 'read').map(({ records }) => ofX(records)),
    committedAt: events.findIndex((event) => event.type === 'commit' && event.append === carrier?.append),
    events,
  }
}

async function heldRejection(id, steps, reason) {
  const tail = [{ do: 'read' }, { do: 'release' }, { do: 'read' }]
  const { answers, reads, committedAt, events } = await observe(
    id,
    [...steps, ...tail],
    [{ fault: 'hold', ...rejection }],
  )
  expect(answers.map(({ receipt }) => receipt)).toEqual([{ status: 'rejected', reason }])
  expect(events.indexOf(answers[0]), 'the receipt waits for the commit').toBeGreaterThan(committedAt)
  expect(reads).not.toContainEqual([INPUT])
  expect(reads.at(-1)).toEqual([INPUT, REJECTED])
}

async function crashBetweenAppends(id, steps) {
  for (const at of ['before-commit', 'after-commit']) {
    const { reads, events } = await observe(id, [...steps, { do: 'read' }], [{ fault: 'crash', ...rejection, at }])
    // An offer outlives the crash, so the next host rejects it anew.
    const isAbsent = at === 'before-commit' && !steps.at(-1).via
    expect(reads.at(-1), 'absent or rejected').toEqual(isAbsent ? [] : [INPUT, REJECTED])
    expect(JSON.stringify(events.filter(({ type }) => type === 'request'))).not.toContain('[[x]]')
  }
}

async function failedRejection(id, steps) {
  const { answers, reads, events } = await observe(id, [...steps, { do: 'read' }], [{ fault: 'fail', ...rejection }])
  expect(events.filter(({ type }) => type === 'fail')).toHaveLength(2)
  expect(
    answers.map(({ type }) => type),
    'an error, not a receipt',
  ).toEqual(['error'])
  expect(reads.at(-1)).toEqual([])
}

describe.each([
  ['locally', undefined],
  ['through the offer lane', 'offer'],
])('%s', (_lane, via) => {
  describe.each(REASONS)('%s for a %s', (reason, _kind, given) => {
    const steps = given.with(-1, { ...given.at(-1), via })

    describe.each([
      ['1 and 4: the receipt waits for a held rejection', heldRejection, 'the receipt waits for the commit'],
      ['2: a crash leaves the input absent or rejected', crashBetweenAppends, 'absent or rejected'],
      ['3: a failed write of the rejection is loud', failedRejection, 'an error, not a receipt'],
    ])('test %s', (_name, run, failure) => {
      test('passes on reference', () => run('reference', steps, reason))
      test('fails on reference:split', () => expect(run('reference:split', steps, reason)).rejects.toThrow(failure))
    })

    test('test 5: a resend replays the rejection, and another payload is a conflict', async () => {
      const again = [
        { do: 'resend', id: 'x', via },
        { do: 'resend', id: 'x', via, change: 'payload' },
      ]
      const { answers, reads } = await observe('reference', [
        ...steps,
        ...again,
        { do: 'restart' },
        ...again,
        { do: 'read' },
      ])
      const replayed = [{ status: 'rejected', reason, duplicate: true }, { status: 'conflict' }]
      expect(answers.map(({ receipt }) => receipt)).toEqual([{ status: 'rejected', reason }, ...replayed, ...replayed])
      expect(reads.at(-1)).toEqual([INPUT, REJECTED])
    })
  })
})
