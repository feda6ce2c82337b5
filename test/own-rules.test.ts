import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { against, baselineOf } from '../engine/results/baseline.ts'
import { broken, check, defineRule, forAll, held, judge, loadScenario, replay } from '../index.ts'
import { conformance } from '../vitest.ts'
import { cli, cliJson, play, scratch, send, statuses, target } from './helpers.ts'

const oneAnswer = defineRule({
  id: 'asks-once',
  says: 'No input is in two model requests.',
  needs: ['model'],
  judge: ({ requests }) =>
    forAll(requests, ({ at }) => (at === requests[0].at ? held : broken({ cause: 'again' }, 'it asked again', at))),
})
const scenario = { steps: [send('a', 'prompt'), send('b', 'prompt', { at: 'model' })], calm: false }

describe('a rule of the user', () => {
  test('is judged, shrunk and baselined', async () => {
    const result = await check(await target('reference'), { rules: [oneAnswer], scenarios: [scenario], out: scratch() })
    expect(result).toMatchObject({ verdict: 'fail', rules: [{ id: 'asks-once', finding: 'it asked again' }] })
    expect(result.rules[0].counterexample.steps).toBe(2)
    expect(against(result, baselineOf(result)).verdict).toBe('pass')
  })

  test('is judged by a check that would use threads, and beside a profile', async () => {
    const options = { rules: [oneAnswer], profile: 'core', runs: 0, shard: { index: 1, count: 1000 }, workers: 2 }
    const result = await check(await target('reference'), { ...options, out: scratch() })
    expect(statuses(result)).toMatchObject({ 'asks-once': 'broken', 'grant-is-kept': 'held' })
  })

  test.each(['rule.mts', 'rule.ts', 'rule.mjs'])('loads from %s, and its counterexample replays', async (name) => {
    const cwd = scratch()
    const source = `import { broken, defineRule } from 'steerproof'
      export default [defineRule({ id: 'no-crash', says: '', needs: [],
        judge: ({ crashes }) => crashes.length > 0 ? broken({ cause: 'crash' }, 'it crashed', crashes[0]) : 'held' })]`
    writeFileSync(join(cwd, name), source)
    const { result } = await cliJson(['check', 'reference', '--scenario', 'A', '--rule', name], { cwd })
    const { replay: command, file } = result.rules[0].counterexample
    expect((await cli(command.slice(command.indexOf('replay')).split(' '), { cwd })).exitCode).toBe(1)
    await expect(replay(await target('reference'), await loadScenario(join(cwd, file)))).rejects.toThrow('--rule')
  })

  test.each([
    ['returns false', () => false, 'no finding'],
    ['returns a list', () => [held], 'no finding'],
    ['is async', async () => held, 'no finding'],
    ['cites no event', () => broken({ cause: 'x' }, 'x'), 'no finding'],
    ['throws', ({ nothing }) => nothing.at, /threw[\s\S]*own-rules\.test/],
    ['is missing', undefined, 'field judge'],
  ])('is refused if its judge %s', async (_what, wrong, message) => {
    const { history } = await play('reference', scenario)
    expect(() => judge({ history }, 'h', { rules: [{ ...oneAnswer, judge: wrong }] })).toThrow(message)
  })

  test('may not take the id of one of ours', async () => {
    const rules = [{ ...oneAnswer, id: 'delivered-once' }]
    await expect(check(await target('reference'), { rules })).rejects.toThrow('another id')
  })

  test('cannot be named by a scenario file, which is data', async () => {
    const file = join(scratch(), 's.json')
    writeFileSync(file, JSON.stringify({ version: 1, ...scenario, rule: './program.js' }))
    await expect(loadScenario(file)).rejects.toThrow('field rule')
  })

  const asks = defineRule({ id: 'asks', says: '', needs: ['model'], judge: ({ requests }) => requests[0] && held })
  conformance('reference', { rules: [asks], scenarios: [scenario] })
})

describe("a check of the user's own scenarios", () => {
  const run = async (id, scenarios, more) => check(await target(id), { scenarios, out: scratch(), ...more })

  test('crashes them at every point, and claims no suite', async () => {
    const result = await run('reference', [scenario])
    expect(result).toMatchObject({ verdict: 'pass', scenarios: 1, ownScenarios: 1 })
    expect([result.suite, result.crashPoints > 10]).toEqual([undefined, true])
    expect(statuses(await run('reference:split', [scenario]))['rejected-never-runs']).toBe('broken')
  })

  test.each([
    ['a step cannot be taken', 'reference:no-steer', { steps: [...scenario.steps, send('s', 'steer')] }, {}],
    ['a fault has no place', 'reference', { ...scenario, faults: [{ fault: 'fail', at: 'tool-effect' }] }, {}],
    ['a named rule is not reached', 'reference', scenario, { rules: ['steer-is-content', 'delivered-once'] }],
  ])('is incomplete if %s', async (_what, id, own, more) => {
    expect(await run(id, [own], more)).toMatchObject({ verdict: 'incomplete', problems: [expect.any(String)] })
  })

  test('makes no entry of a baseline stale', async () => {
    const baseline = { known: [{ rule: 'delivered-once' }] }
    expect(against(await run('reference', [scenario]), baseline).verdict).toBe('pass')
  })
})
