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

  test('damage gives a result or a clear refusal, and a damaged line is never passed over', async () => {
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
        if (outcome instanceof Error) return void expect(outcome).toBeInstanceOf(UsageError)
        for (const part of name.endsWith('l') ? damaged.split('\n').filter((line) => line.trim()) : [damaged])
          JSON.parse(part)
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
    await expect(read(written(text.replace(/"version": ?1/, '"version":2')))).rejects.toThrow('format version 2')
  })
})

test.each(NAMED.map(({ id, scenario }) => [id, scenario]))(
  'the saved history of %s is judged as the play was',
  async (_id, scenario) => {
    const path = join(scratch(), 'history.jsonl')
    await saveHistory(path, (await play('reference:split', scenario)).history)
    expect(statuses(judge(await loadHistory(path), path))).toEqual(
      statuses(await replay(await target('reference:split'), scenario)),
    )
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
      (await judged(record(''), record('.applied'), receipt('accepted'), receipt('rejected', 'conflict'))).verdict,
    ).toBe('pass')
  })

  test('keeps two logs apart', async () => {
    const other = { logId: 'other' }
    expect((await judged(record(''), record('.rejected'), record('', other), record('.applied', other))).verdict).toBe(
      'pass',
    )
  })
})
