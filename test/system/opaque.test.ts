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
import { stepsIn } from '../../scenarios/parts.ts'
import { cliJson, only, scratch, statuses, target } from '../helpers.ts'

/** With the store hidden, another rule than its own shows these. docs/rules.md lists them, and those that none does. */
const SHOWN_BY = {
  'reference:split': 'rejected-never-runs',
  'reference:awaited': 'crash-keeps-rejection',
  'broken/compaction-forgets-ids': 'delivered-once',
  'broken/torn-tail': 'recovery-converges',
}
const HIDDEN = ['blind-retry', 'landed-by-length', 'settles-twice', 'zombie-writer', 'retry-keeps-partial-reply']

const all = (await bundledTargets()).filter(({ hasOpaque }) => hasOpaque)
const caught = all.flatMap(({ id, breaks }) =>
  (SHOWN_BY[id] ?? breaks) && !HIDDEN.includes(id.slice('broken/'.length)) ? [[id, SHOWN_BY[id] ?? breaks]] : [],
)

async function firstFinding(search, numbers) {
  const stats = emptyStats()
  const found = () => Object.values(stats.rules[search.rules[0].id]?.findings ?? {})[0]
  await sweepHere({ ...search, stats, isOver: found }, numbers)
  return found()
}

test.each(caught)('the suite alone catches %s as an opaque process, under %s', async (id, ruleId) => {
  const executor = new Executor(await target(`${id}:opaque`))
  const [workload, rules] = [new Workload(executor.target, 1), RULES.filter((rule) => rule.id === ruleId)]
  const numbers = [...workload.suite.keys()]
  // The simulated runtime tells at little cost where in the suite to begin.
  const likely = (await firstFinding({ executor: new Executor(await target(id)), workload, rules }, numbers))?.foundIn
  const reuse = new Reuse(executor.target.process.pool(2), executor.target)
  const search = { executor: executor.on(reuse.pool), workload, rules, workers: 2, expand: reuse.expand }
  const seen = await firstFinding(search, likely === undefined ? [] : [likely])
    .then((found) => found ?? firstFinding(search, numbers))
    .finally(() => reuse.dispose())
  const { recurred, witness } = await confirm(executor, rules[0], seen, { events: 0, ms: 0 }, expect.unreachable)
  expect(recurred.times).toBeGreaterThan(0)
  expect(stepsIn(witness.execution.scenarioAsRun)).toBeLessThanOrEqual(8)
})

test('with its store hidden, the reference is judged by each rule that is not about a log or a work item', async () => {
  const { result } = await cliJson(['check', 'reference:opaque'])
  expect(result).toMatchObject({ verdict: 'pass', writes: 'traced', unswept: 0, suite: { complete: true } })
  const others = result.rules.filter(({ status }) => status !== 'held').map(({ id }) => id)
  const onItems = RULES.filter(({ needs }) => needs.includes('platform')).map(({ id }) => id)
  expect(others).toEqual(['no-undecided-rejection', 'follows-the-model', ...onItems])
})

test('reference:awaited breaks crash-keeps-rejection, and holds rejected-never-runs', async () => {
  const rules = ['rejected-never-runs', 'crash-keeps-rejection']
  const runtime = await target('reference:awaited:opaque')
  const result = await check(runtime, { rules, shard: only(runtime, 'early'), out: scratch() })
  expect(Object.values(statuses(result))).toEqual(['held', 'broken'])
})

// The last differs from `reference` only on a simulated disk.
const variants = all.filter(({ id, breaks }) => !breaks && !SHOWN_BY[id] && !/^reference(:jsonl-in-memory)?$/.test(id))

test.each(variants.map(({ id }, at) => [id, at + 1]))('%s passes shard %i as an opaque process', async (id, index) => {
  const { result } = await cliJson(['check', `${id}:opaque`, '--shard', `${index}/${2 * variants.length}`])
  expect(result).toMatchObject({ verdict: 'pass', writes: 'traced', unswept: 0, suite: { complete: true } })
})
