import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { referenceTarget } from '../../adapters/reference.ts'
import { check } from '../../engine/commands/check.ts'
import { judge } from '../../engine/commands/judge.ts'
import { replay } from '../../engine/commands/replay.ts'
import { loadHistory } from '../../engine/formats/history-files.ts'
import { prove } from '../../engine/prove/prove.ts'
import { against, baselineOf } from '../../engine/results/baseline.ts'
import { count, emptyStats } from '../../engine/results/stats.ts'
import { isMisnamed } from '../../engine/search/confirm.ts'
import { Executor } from '../../engine/simulation/executor.ts'
import { rejectedNeverRuns } from '../../properties/rejected-never-runs.ts'
import { NAMED } from '../../scenarios/named.ts'
import { adapterWith, cli, cliJson, only, planted, scratch, send, statuses, target } from '../helpers.ts'

const broken = ({ rules }) => rules.filter(({ status }) => status === 'broken').map(({ id }) => id)
const widening = {
  narrow: ['main'],
  steps: [send('task', 'prompt', { plan: ['two-tools'] }), send('hint', 'steer', { at: 'model', widen: 'fields' })],
}

describe('the whole request is judged', () => {
  test.each([
    ['raises-level', ['steer-is-content']],
    ['note-on-both', ['steer-is-content']],
    ['widens-parameters', ['steer-is-content']],
    ['adds-search', ['steer-is-content']],
    ['steers-description', ['steer-is-content', 'steer-is-user-message']],
  ])('a runtime that %s breaks %j', async (plant, rules) => {
    expect(broken(await replay(await planted(plant), widening))).toEqual(rules)
  })

  test.each(['drifts', 'new-day', 'serial', 'warms-up', 'asks-for-titles'])(
    'the habit "%s" breaks nothing',
    async (plant) => {
      const elsewhere = send('first', 'steer', { session: 'other', plan: ['two-tools'] })
      const result = await replay(await planted(plant), { ...widening, steps: [...widening.steps, elsewhere] })
      expect([result.verdict, broken(result)]).toEqual(['pass', []])
      expect(statuses(result)).toMatchObject({ 'steer-is-content': 'held', 'requests-are-well-formed': 'held' })
    },
  )
})

test.each([
  ['resume-widens', 'grant-is-kept'],
  ['amnesia', 'conversation-is-kept'],
])('with no steer, %s breaks %s', async (plant, rule) => {
  const steps = [send('a', 'prompt', { plan: ['tool'] }), { do: 'restart' }, send('b', 'prompt')]
  expect(broken(await replay(await planted(plant), { narrow: ['main'], steps }))).toEqual([rule])
})

test('a path that the model does not serve is exit 2, and is named', async () => {
  const result = await check(await planted('other-api'), { out: scratch() })
  expect([result.verdict, broken(result), result.problems.join()]).toEqual([
    'incomplete',
    [],
    expect.stringContaining('/api/generate'),
  ])
})

test('a runtime that fails every input has shown nothing', async () => {
  const result = await replay(
    await planted('fails-all'),
    { steps: [send('a', 'prompt')], faults: [{ fault: 'crash', at: 'rest' }] },
    { rules: ['accepted-is-not-lost'] },
  )
  expect(result).toMatchObject({ verdict: 'incomplete', rules: [{ status: 'not-reached' }] })
})

test('a break that was seen once is broken, with the history that shows it', async () => {
  const rules = ['accepted-is-not-lost']
  const runtime = await planted('drops-once')
  const result = await check(runtime, { rules, shard: only(runtime, 'last-moment'), out: scratch() })
  expect(result).toMatchObject({ verdict: 'fail', rules: [{ counterexample: { recurred: { times: 0, of: 4 } } }] })
  const seen = await loadHistory(join(result.rules[0].counterexample.evidence, 'history.jsonl'))
  expect(judge(seen, 'evidence', { rules }).verdict).toBe('fail')
})

describe('replay', () => {
  const C = NAMED.find(({ id }) => id === 'C').scenario
  const rule = 'rejected-never-runs'
  const moved = {
    rule,
    steps: [send('busy', 'prompt'), send('early', 'prompt', { at: 'model' })],
    faults: [{ fault: 'crash', at: 'before-commit', record: 'renamed' }],
  }

  test('does not pass a scenario that was not run as written', async () => {
    expect(await replay(await planted('nothing'), C, { rules: [rule] })).toMatchObject({
      verdict: 'incomplete',
      notPlayed: expect.arrayContaining(['the "plan" of step 1 (prompt)', 'step 2 (followUp)']),
    })
  })

  test('does not pass a named rule that it does not reach', async () => {
    const result = await replay(
      await target('reference'),
      { steps: [send('a', 'prompt')] },
      { rules: [rule, 'delivered-once'] },
    )
    expect(result).toMatchObject({
      verdict: 'incomplete',
      problems: [expect.stringContaining(`${rule} was not reached`)],
    })
  })

  test.each([
    ['reference:split', 'fail', target],
    ['reference', 'pass', target],
    ['unawaited-rejection', 'fail', planted],
    ['nothing', 'pass', planted],
  ])('sweeps a counterexample whose crash has moved: on %s it is a %s', async (id, verdict, load) => {
    const result = await replay(await load(id), moved, { rules: [rule] })
    expect(result).toMatchObject({ verdict, swept: true, notLanded: moved.faults })
    expect(result.story.some(({ shows }) => shows?.includes(rule))).toBe(verdict === 'fail')
  })

  test('does not pass a counterexample whose kind of fault has no place at all', async () => {
    const result = await replay(await target('reference'), { ...moved, faults: [{ fault: 'fail', at: 'tool-effect' }] })
    expect(result).toMatchObject({
      verdict: 'incomplete',
      problems: [expect.stringContaining('No tool-error could be injected')],
    })
  })

  test('claims the rule of a counterexample', async () => {
    const lost = { rule: 'accepted-is-not-lost', steps: widening.steps }
    expect((await replay(await target('reference:volatile-queue'), lost)).verdict).toBe('fail')
  })
})

test('a baseline covers one finding, and not another bug under its rule', async () => {
  async function run(plant) {
    const runtime = await planted(plant)
    return check(runtime, { rules: ['steer-is-content'], shard: only(runtime, 'wider'), out: scratch() })
  }
  const known = await run('takes-tools')
  const baseline = baselineOf(known)
  expect(baseline.known.map(({ cause }) => cause)).toEqual(['tools'])
  expect(against(known, baseline).verdict).toBe('pass')
  const other = await run('takes-all')
  expect(against(other, baseline).verdict).toBe('fail')
  expect(against(other, { version: 1, known: [{ rule: 'steer-is-content' }] }).verdict).toBe('pass')
})

test.each([
  ['move-adds-first', true],
  ['unawaited-rejection', false],
])('with equal texts, a break of rejected-never-runs on %s is misnamed: %s', async (plant, isSo) => {
  const executor = new Executor(await planted(plant))
  const steps = [
    send('a', 'prompt'),
    send('s', 'steer', { at: 'model' }),
    send('b', 'prompt', { at: 'model', like: 's' }),
  ]
  const at = isSo ? { at: 'after-write', file: 'data/main.json', nth: 2 } : { at: 'receipt' }
  const stats = emptyStats()
  count(stats, [rejectedNeverRuns], await executor.run({ steps, faults: [{ fault: 'crash', input: 'b', ...at }] }))
  const [seen] = Object.values(stats.rules[rejectedNeverRuns.id].findings)
  expect(await isMisnamed(executor, rejectedNeverRuns, seen)).toBe(isSo)
})

test('prove refuses a target with a recovery of its own', async () => {
  await expect(prove(referenceTarget('forgetful', { says: '', recover() {} }))).rejects.toThrow('a recovery of its own')
})

describe('with no target named', () => {
  test.each(['steerproof.adapter.mts', 'mine.mts'])('check takes %s', async (name) => {
    const { result } = await cliJson(['check', '--shard', '1/1000', '--time', '1ms'], {
      cwd: adapterWith('', '', name),
    })
    expect(result.target).toBe(name)
  })

  test('replay takes the adapter for a file of the user, and the reference for a named scenario', async () => {
    const cwd = adapterWith('', '')
    writeFileSync(join(cwd, 's.json'), JSON.stringify({ version: 1, steps: [send('a', 'prompt')] }))
    const targetOf = async (what) => (await cliJson(['replay', what], { cwd })).result.target
    expect([await targetOf('s.json'), await targetOf('A')]).toEqual(['a.mts', 'reference'])
  })

  test('it does not guess between two adapters', async () => {
    const cwd = adapterWith('', '')
    writeFileSync(join(cwd, 'b.ts'), 'export default defineAdapter({})')
    expect(await cli(['check'], { cwd })).toMatchObject({ exitCode: 3, stderr: expect.stringContaining('a.mts, b.ts') })
  })
})
