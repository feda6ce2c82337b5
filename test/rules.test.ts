import { describe, expect, test } from 'vitest'
import { bundledTargets } from '../adapters/index.ts'
import { find } from '../bench/finds.ts'
import { check } from '../engine/commands/check.ts'
import { RULES } from '../properties/index.ts'
import { conformance } from '../vitest.ts'
import { scratch, statuses, target } from './helpers.ts'

const broken = (await bundledTargets()).filter(({ breaks }) => breaks)

conformance('reference', { runs: 200 })

test('the vitest entry refuses an option that it does not have', () => {
  expect(() => conformance('reference', { rule: 'x' })).toThrow('no option "rule"')
})

test.each(broken.map(({ id, breaks }) => [id, breaks]))('the default search finds %s under %s', async (id, rule) => {
  expect((await find(await target(id), rule, 1)).steps).toBeLessThanOrEqual(8)
})

test('each rule has a runtime that breaks it', async () => {
  const split = statuses(await check(await target('reference:split'), { runs: 0, out: scratch() }))
  const uncaught = RULES.filter(({ id }) => split[id] !== 'broken' && !broken.some(({ breaks }) => breaks === id))
  expect(uncaught.map(({ id }) => id)).toEqual([])
})

describe('correct runtimes that differ on purpose', () => {
  test.each(['reports-tools', 'retries-tools', 'waits', 'batches', 'no-steer', 'volatile-queue', 'jsonl-in-memory'])(
    '%s passes what it claims',
    async (name) => {
      const result = await check(await target(`reference:${name}`), { runs: 100, out: scratch() })
      expect(
        result.rules.filter(({ claimed, status }) => claimed && status !== 'held' && status !== 'does-not-apply'),
      ).toEqual([])
      expect(result.verdict).toBe('pass')
    },
  )
})
