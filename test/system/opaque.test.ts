import { expect, test } from 'vitest'
import { bundledTargets } from '../../adapters/index.ts'
import { check } from '../../engine/commands/check.ts'
import { emptyStats } from '../../engine/results/stats.ts'
import { confirm } from '../../engine/search/confirm.ts'
import { Reuse } from '../../engine/search/reuse.ts'
import { sweepHere } from '../../engine/search/search.ts'
import { Workload } from '../../engine/search/workload.ts'
import { Executor } from '../../engine/simulation/executor.ts'
import { RULES } from '../../properties/index.ts'
import { scratch, target } from '../helpers.ts'

/** With the store hidden, another rule than its own shows these. docs/rules.md lists them, and those that none does. */
const SHOWN_BY = {
  'reference:split': 'rejected-never-runs',
  'broken/effect-replayed': 'steer-is-content',
  'broken/offer-hides-failure': 'accepted-is-not-lost',
  'broken/torn-tail': 'recovery-converges',
}
const HIDDEN = ['blind-retry', 'call-id-by-position', 'landed-by-length', 'settles-twice', 'zombie-writer']

const all = (await bundledTargets()).filter(({ hasOpaque }) => hasOpaque)
const caught = all.flatMap(({ id, breaks }) =>
  (SHOWN_BY[id] ?? breaks) && !HIDDEN.includes(id.slice('broken/'.length)) ? [[id, SHOWN_BY[id] ?? breaks]] : [],
)

test.each(caught)('the suite alone catches %s as an opaque process, under %s', async (id, ruleId) => {
  const executor = new Executor(await target(`${id}:opaque`))
  const workload = new Workload(executor.target, 1)
  const reuse = new Reuse(executor.target.process.pool(2), executor.target)
  const [rules, stats] = [RULES.filter((rule) => rule.id === ruleId), emptyStats()]
  const search = { executor: executor.on(reuse.pool), workload, rules, stats, workers: 2, expand: reuse.expand }
  const found = () => Object.values(stats.rules[ruleId]?.findings ?? {})[0]
  await sweepHere({ ...search, isOver: found }, workload.suite.keys()).finally(() => reuse.dispose())
  const { recurred } = await confirm(executor, rules[0], found(), { events: 0, ms: 0 }, expect.unreachable)
  expect(recurred.times).toBeGreaterThan(0)
})

// It differs from `reference` only on a simulated disk.
const correct = all.filter(({ id, breaks }) => !breaks && !SHOWN_BY[id] && id !== 'reference:jsonl-in-memory')

test.each(correct.map(({ id }) => id))('%s passes as an opaque process', async (id) => {
  const result = await check(await target(`${id}:opaque`), { out: scratch() })
  expect(
    result.rules.filter(({ claimed, status }) => claimed && status !== 'held' && status !== 'does-not-apply'),
  ).toEqual([])
  expect(result).toMatchObject({ verdict: 'pass', writes: 'traced', unswept: 0, suite: { complete: true } })
})
