import { readFileSync, truncateSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { judge } from '../engine/commands/judge.ts'
import { replay } from '../engine/commands/replay.ts'
import { loadHistory, saveHistory } from '../engine/formats/history-files.ts'
import { loadResults } from '../engine/formats/result-files.ts'
import { loadScenario } from '../engine/formats/scenario-files.ts'
import { loadBaseline } from '../engine/results/baseline.ts'
import { UsageError } from '../model/errors.ts'
import { NAMED } from '../scenarios/named.ts'
import { play, ROOT, scratch, statuses, target } from './helpers.ts'

/** Files of format version 1, as users have them. They must open in every later release. */
const stored = (name) => join(ROOT, 'test/fixtures/v1', name)

const READERS = {
  'counterexample.json': async (path) => replay(await target('reference:split'), await loadScenario(path)),
  'history.jsonl': async (path) => judge(await loadHistory(path), 'file'),
  'log.jsonl': async (path) => judge(await loadHistory(path), 'file'),
  'result.json': async (path) => (await loadResults([path]))[0],
  'baseline.json': (path) => loadBaseline(path, 'reference:split'),
}

function isJson(text) {
  try {
    JSON.parse(text)
    return true
  } catch {
    return false
  }
}

function written(content, folder = scratch()) {
  writeFileSync(join(folder, 'file'), content)
  return join(folder, 'file')
}

describe.each(Object.entries(READERS))('%s', (name, read) => {
  const text = readFileSync(stored(name), 'utf8')

  test('opens whole', async () => {
    const opened = await read(stored(name))
    if (name === 'result.json' || name === 'baseline.json') expect(opened).toEqual(JSON.parse(text))
    else expect(statuses(opened)['rejected-never-runs']).toBe('broken')
  })

  test.each([
    ['a byte-order mark', `\uFEFF${text}`],
    ['CRLF', text.replaceAll('\n', '\r\n')],
    ['blank lines and spaces', `\n${text.replaceAll('\n', ' \n\t\n')}`],
    ['no last newline', text.trimEnd()],
  ])('with %s gives the same result', async (_how, variant) => {
    expect(await read(written(variant))).toEqual(await read(stored(name)))
  })

  test('damage gives a result or a clear refusal, and a damaged line never makes a pass', async () => {
    const folder = scratch()
    const damage = fc.tuple(
      fc.nat(text.length - 1),
      fc.nat(8),
      fc.string({ unit: fc.constantFrom(...'{}[]",:0-e \n\\\0x'), maxLength: 4 }),
    )
    await fc.assert(
      fc.asyncProperty(damage, async ([at, length, insert]) => {
        const damaged = text.slice(0, at) + insert + text.slice(at + length)
        const outcome = await read(written(damaged, folder)).catch((error) => error)
        if (outcome instanceof Error) expect(outcome).toBeInstanceOf(UsageError)
        else if (!name.endsWith('l')) JSON.parse(damaged)
        else if (!damaged.trim().split('\n').every(isJson)) expect(outcome.verdict).not.toBe('pass')
      }),
      { seed: 1, numRuns: 300 },
    )
  })

  test('what is not that format never passes', async () => {
    const folder = scratch()
    const deep = '['.repeat(200_000) + ']'.repeat(200_000)
    await fc.assert(
      fc.asyncProperty(fc.oneof(fc.json(), fc.uint8Array()), async (content) => {
        await expect(read(written(content, folder))).rejects.toBeInstanceOf(UsageError)
      }),
      { seed: 1, numRuns: 200, examples: [[deep], [''], [Buffer.from(`\uFEFF${text}`, 'utf16le')]] },
    )
  })

  test('a file past the limit is refused', async () => {
    const path = written(text)
    truncateSync(path, 600 * 2 ** 20)
    await expect(read(path)).rejects.toThrow('larger than the limit')
  })

  test.skipIf(name === 'log.jsonl')('a newer version is refused', async () => {
    await expect(read(written(text.replace(/"version": ?1/, '"version":3')))).rejects.toThrow('format version 3')
  })
})

test.each(NAMED.map(({ id, scenario }) => [id, scenario]))(
  'the saved history of %s is judged as the play was',
  async (_id, scenario) => {
    const path = join(scratch(), 'history.jsonl')
    await saveHistory(path, (await play('reference:split', scenario)).history)
    expect(statuses(judge(await loadHistory(path), path))).toEqual({
      ...statuses(await replay(await target('reference:split'), scenario)),
      // A history does not say that its runtime was simulated.
      'survives-power-loss': 'not-reached',
    })
  },
)

const header = { version: 1, traits: { shows: ['client', 'store'], resumes: true } }
const lines = (...values) => written(values.map((value) => JSON.stringify(value)).join('\n'))
const call = {
  type: 'call',
  call: 'c',
  input: { id: 'a', kind: 'prompt', sender: 's', session: 's', text: '[[a]]', token: '[[a]]' },
}

test.each([
  [[header], 'no events'],
  [[header, { type: 'commit', append: 'x' }], 'line 2: no earlier line starts the append "x"'],
  [[header, call, call], 'line 3: an earlier line has the call "c" too'],
  [[header, { ...call, input: { ...call.input, token: 'a' } }], 'the token must look like'],
  [
    [header, call, { type: 'receipt', call: 'c', receipt: { status: 'fine' } }],
    'line 3 is not an event: field receipt.status',
  ],
  [[{ type: 'harness.input.applied' }], 'field inputId'],
  [[{ type: 'something.else' }], 'has no "harness.input" record'],
])('a wrong history names its line and the cause: %j', async (values, cause) => {
  await expect(loadHistory(lines(...values))).rejects.toThrow(cause)
})

describe('a history', () => {
  const refused = [header, call, { type: 'receipt', call: 'c', receipt: { status: 'rejected' } }]
  const text = refused.map((line) => JSON.stringify(line)).join('\n')
  const judged = async (content, rules = ['rejected-never-runs']) =>
    judge(await loadHistory(written(content)), 'file', { rules })

  test.each([
    ['other lines', `up\n{"level":30}\n${text}\n{"msg":"bye"}`, 'pass'],
    ['the form of an array', JSON.stringify(refused, null, 2), 'pass'],
    ['a torn event at its end', `${text}\n{"type":"requ`, 'incomplete'],
  ])('with %s is judged', async (_how, content, verdict) => {
    expect(await judged(content)).toMatchObject({ verdict, rules: [{ status: 'held' }] })
  })

  test('does not pass a named rule that it does not reach', async () => {
    expect(await judged(text, ['rejected-never-runs', 'one-writer'])).toMatchObject({
      verdict: 'incomplete',
      problems: [expect.stringContaining('one-writer was not reached')],
    })
  })
})

describe('a plain log', () => {
  const record = (type, more) => ({ type: `harness.input${type}`, inputId: 'a', ...more })
  const receipt = (status, reason) => ({ inputId: 'a', status, reason })
  const judged = async (...values) => judge(await loadHistory(lines(...values)), 'log')

  test('passes, and does not vouch for what it cannot show', async () => {
    const result = await judged(receipt('rejected', 'busy'), { seq: 0, record: record('') }, record('.rejected'))
    expect(result.verdict).toBe('pass')
    expect(statuses(result)).toMatchObject({
      'rejected-never-runs': 'held',
      'receipt-is-durable': 'unobservable',
      'no-undecided-rejection': 'unobservable',
    })
  })

  test('fails if a rejection never reached it', async () => {
    const result = await judged(record(''), receipt('rejected', 'busy'))
    expect([result.verdict, statuses(result)['receipt-is-durable']]).toEqual(['fail', 'broken'])
  })

  test('takes a conflict beside another receipt for another payload', async () => {
    expect(
      (await judged(record(''), record('.applied'), receipt('accepted'), receipt('rejected', 'conflict'))).rules[0]
        .status,
    ).toBe('not-reached')
  })

  const RAN = [record(''), record('.applied')].map((each) => JSON.stringify(each))
  const REFUSED = JSON.stringify(receipt('rejected', 'busy'))
  const judgedText = async (text, receipts) =>
    judge(await loadHistory(written(text), receipts && written(receipts)), 'log')
  const inLog = (logId) => [record('', { logId }), record('.applied', { logId })].map((each) => JSON.stringify(each))

  test.each([
    ['other JSON between', ['{"level":30,"msg":"up","version":2}', RAN[0], '[1]', '"x"', RAN[1], REFUSED]],
    ['text between', ['[12:00] up, inputId=a', RAN[0], '{ pid: 1 }', '\u0000\uFFFD', RAN[1], REFUSED, 'bye']],
    ["a logger's prefix", [...RAN, REFUSED].map((line) => `[12:00] INFO ${line}`)],
    ['each line as the text of another', [...RAN, REFUSED].map((log) => JSON.stringify({ log: `${log}\n` }))],
    ['a torn last line', [...RAN, REFUSED, '{"type":"harness.inp']],
    ['a nested receipt', [...RAN, `{"type":"receipt","receipt":${REFUSED}}`]],
    ['a receipt whose id is beside it', [...RAN, '{"inputId":"a","receipt":{"status":"REJECTED"}}']],
    ['an array on one line', [`[${[...RAN, REFUSED]}]`]],
    ['an array on several', ['', '[', `${RAN[0]},`, `${RAN[1]},`, REFUSED, ']']],
    ['a log id that its receipts lack', [...inLog('one'), REFUSED]],
    ['a log id in one of its records', [inLog('one')[0], RAN[1], REFUSED]],
    ['a log id in its receipts only', [...RAN, JSON.stringify({ ...receipt('rejected'), logId: 'one' })]],
    ['another record with a status', [...RAN, REFUSED, '{"type":"harness.tool.result","inputId":"a","status":"ok"}']],
  ])('with %s, it reads like the clean one', async (_how, parts) => {
    const result = await judgedText(parts.join('\n'))
    expect([result.problems, statuses(result)['rejected-never-runs']]).toEqual([[], 'broken'])
  })

  test('its receipts may be in a file of their own, with no log id', async () => {
    expect((await judgedText(inLog('one').join('\n'), REFUSED)).verdict).toBe('fail')
  })

  const HELD = [record('', { inputId: 'b' }), record('.rejected', { inputId: 'b' })].map((each) => JSON.stringify(each))

  test.each([
    ['no receipts and no rejection', RAN, /--receipts/],
    ['no rejection', [...RAN, JSON.stringify(receipt('accepted'))], /No claimed rule was shown to hold/],
    ['a torn receipt', [...HELD, ...RAN, REFUSED.slice(0, 25)], /line 5 cannot be read/],
    ['a torn record that is not last', [RAN[1].slice(0, 30), ...HELD], /line 1 cannot be read/],
    ['a receipt as Node prints it', [...HELD, ...RAN, "receipt { inputId: 'a', status: 'rejected' }"], /line 5/],
    ['a record as Node prints it', [...HELD, "{ type: 'harness.input.applied', inputId: 'b' }"], /line 3/],
    ['an unknown status', [...HELD, ...RAN, JSON.stringify(receipt('denied'))], /line 5.*field status/],
    ['a receipt with another id field', [...HELD, ...RAN, '{"id":"a","status":"rejected"}'], /field inputId/],
    ['a receipt with other fields', [...HELD, ...RAN, '{"receipt":{"id":"a","ok":false}}'], /line 5/],
    ['a receipt that two logs match', [...HELD, ...inLog('one'), ...inLog('two'), REFUSED], /several logs/],
    ['many bad lines', [...HELD, ...Array(9).fill(JSON.stringify(receipt('denied')))], /4 more lines/],
  ])('with %s, it is incomplete', async (_how, parts, why) => {
    const { verdict, problems } = await judgedText(parts.join('\n'))
    expect([verdict, problems.join()]).toEqual(['incomplete', expect.stringMatching(why)])
  })

  test('a message that quotes a record is none', async () => {
    const quote = JSON.stringify({ type: 'message', content: JSON.stringify(record('.applied', { inputId: 'b' })) })
    expect((await judgedText([...HELD, quote].join('\n'))).verdict).toBe('pass')
  })

  test('a receipt that no record matches is no evidence that a rule held', async () => {
    const recorded = await loadHistory(lines(record(''), { ...receipt('rejected'), inputId: 'A' }))
    expect(judge(recorded, 'log', { rules: ['rejected-never-runs'] }).problems).toEqual([
      expect.stringContaining('no record matches'),
    ])
  })

  test('keeps two logs apart', async () => {
    const other = { logId: 'other' }
    expect((await judged(record(''), record('.rejected'), record('', other), record('.applied', other))).verdict).toBe(
      'pass',
    )
  })
})
