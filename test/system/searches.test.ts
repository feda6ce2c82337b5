import { describe, expect, test } from 'vitest'
import { bundledTargets } from '../../adapters/index.ts'
import { find } from '../../bench/finds.ts'
import { replay } from '../../engine/commands/replay.ts'
import { RULES } from '../../properties/index.ts'
import { NAMED } from '../../scenarios/named.ts'
import { conformance } from '../../vitest.ts'
import { cliJson, statuses, target } from '../helpers.ts'

const broken = (await bundledTargets()).filter(({ breaks }) => breaks)

conformance('reference', { runs: 200 })

test('the vitest entry refuses an option that it does not have', () => {
  expect(() => conformance('reference', { rule: 'x' })).toThrow('no option "rule"')
})

// A simulated runtime has no syncs to leave out. power-loss.test.ts catches the one that does.
test.each(broken.filter(({ breaks }) => breaks !== 'survives-power-loss').map(({ id, breaks }) => [id, breaks]))(
  'the default search finds %s under %s',
  async (id, rule) => {
    expect((await find(await target(id), rule, 1)).steps).toBeLessThanOrEqual(8)
  },
)

test('each rule has a runtime that breaks it', async () => {
  const rules = RULES.map(({ id }) => id).filter((id) => !broken.some(({ breaks }) => breaks === id))
  const split = await replay(await target('reference:split'), NAMED[2].scenario, { rules })
  expect(statuses(split)).toEqual({ 'no-undecided-rejection': 'broken', 'crash-keeps-rejection': 'broken' })
})

describe('correct runtimes that differ on purpose', () => {
  test.each(['reports-tools', 'retries-tools', 'waits', 'batches', 'no-steer', 'volatile-queue', 'jsonl-in-memory'])(
    '%s passes what it claims',
    async (name) => {
      const { result } = await cliJson(['check', `reference:${name}`, '--runs', '100', '--workers', '1'])
      expect(
        result.rules.filter(({ claimed, status }) => claimed && status !== 'held' && status !== 'does-not-apply'),
      ).toEqual([])
      expect(result.verdict).toBe('pass')
    },
  )
})
