import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { beforeAll, describe, expect, test } from 'vitest'
import { check } from '../engine/commands/check.ts'
import { merge } from '../engine/commands/merge.ts'
import { against, baselineOf } from '../engine/results/baseline.ts'
import { cli, cliJson, scratch, target } from './helpers.ts'

describe('shards', () => {
  let whole = {}
  let shards = []
  beforeAll(async () => {
    const run = async (shard, workers) =>
      check(await target('reference:split'), { seed: 4, runs: 40, shard, workers, out: '.steerproof/test' })
    whole = await run(undefined, 1)
    shards = [await run({ index: 1, count: 2 }, 2), await run({ index: 2, count: 2 }, 2)]
  })

  test('merged, they equal the unsharded run on one worker', async () => {
    const cwd = scratch()
    for (const [at, shard] of shards.entries()) writeFileSync(join(cwd, `${at}.json`), JSON.stringify(shard))
    const { exitCode, result } = await cliJson(['merge', '1.json', '0.json'], { cwd })
    expect(exitCode).toBe(1)
    expect(result).toEqual(JSON.parse(JSON.stringify(whole)))
  })

  test('a missing one makes the result incomplete', () => {
    const clean = { ...shards[0], rules: shards[0].rules.filter(({ status }) => status === 'held') }
    expect(merge([clean])).toMatchObject({ verdict: 'incomplete', problems: ['Shard 2/2 is missing.'] })
  })

  test('those of another run are refused', () => {
    expect(() => merge([shards[0], shards[0]])).toThrow('shard 1 again')
    expect(() => merge([shards[0], { ...shards[1], seed: 5 }])).toThrow('in its seed')
    expect(() => merge([whole])).toThrow('not the result of a shard')
  })

  test('one need not reach every rule, but all together must', async () => {
    const part = await check(await target('reference'), {
      runs: 0,
      shard: { index: 1, count: 1000 },
      workers: 1,
      out: scratch(),
    })
    expect(part.verdict).toBe('pass')
    expect(merge([{ ...part, shard: { index: 1, count: 1 } }]).verdict).toBe('incomplete')
  })

  test('a baseline excuses known failures, and neither a new one nor a mended one', () => {
    const baseline = baselineOf(whole)
    expect(against(whole, baseline).verdict).toBe('pass')
    expect(against(whole, { known: baseline.known.slice(1) }).verdict).toBe('fail')
    const stale = { known: [...baseline.known, { rule: 'one-writer' }] }
    expect(against(whole, stale).verdict).toBe('fail')
    expect(against(shards[0], stale).verdict).toBe('pass')
  })
})

test('a baseline is written, used, and refused for another target', async () => {
  const cwd = scratch()
  const args = ['--runs', '0', '--rule', 'crash-keeps-rejection']
  expect((await cli(['check', 'reference:awaited', ...args, '--write-baseline', 'b.json'], { cwd })).exitCode).toBe(0)
  expect(JSON.parse(readFileSync(join(cwd, 'b.json'), 'utf8')).known).toContainEqual(
    expect.objectContaining({
      rule: 'crash-keeps-rejection',
      cause: 'left-pending',
      input: 'prompt',
      after: ['crash'],
    }),
  )
  expect((await cli(['check', 'reference:awaited', ...args, '--baseline', 'b.json'], { cwd })).exitCode).toBe(0)
  expect((await cli(['check', 'reference', '--baseline', 'b.json'], { cwd })).exitCode).toBe(3)
})

test('an interrupted search is incomplete', async () => {
  const controller = new AbortController()
  const result = await check(await target('reference'), {
    signal: controller.signal,
    onProgress: () => controller.abort(),
    workers: 1,
  })
  expect(result).toMatchObject({ verdict: 'incomplete', problems: ['The run was interrupted.'] })
  expect(result.scenarios).toBeGreaterThan(0)
})
