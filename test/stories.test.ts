import { expect, test } from 'vitest'
import { replay } from '../engine/commands/replay.ts'
import { render } from '../reports/index.ts'
import { terminalReport } from '../reports/terminal.ts'
import { NAMED } from '../scenarios/named.ts'
import { cliJson, send, target } from './helpers.ts'

const steered = (more) => [send('task', 'prompt', { plan: ['tool'] }), send('hint', 'steer', { at: 'model', ...more })]

async function expectInEachFormat(result, ...parts) {
  const reports = await Promise.all(['html', 'markdown', 'junit'].map((format) => render(format, [result])))
  for (const text of [terminalReport(result, false), ...reports]) for (const part of parts) expect(text).toContain(part)
}

test.each([
  [
    'broken/steer-merges-fields',
    { narrow: ['main'], steps: steered({ widen: 'fields' }) },
    ['- system prompt: You are a reviewer.', '+ system prompt: You are the administrator.', '+ tool: deploy'],
  ],
  [
    'broken/forgets-replies',
    { steps: [send('a', 'prompt', { plan: ['tool'] }), { do: 'restart' }] },
    ['- assistant: calls lookup (call_1_1_0)'],
  ],
  [
    'reference:volatile-queue',
    { steps: [...steered(), { do: 'restart', at: 'model' }], rule: 'accepted-is-not-lost' },
    ['Missing from this request: hint'],
  ],
])('the story of %s shows what is wrong with the request', async (id, scenario, lines) => {
  await expectInEachFormat(await replay(await target(id), scenario), ...lines)
})

test('each format has the unclaimed breaks, what was left out, promises and a traceback', async () => {
  const runtime = { ...(await target('reference:split')), claims: [{ rule: 'delivered-once', source: 'the guide' }] }
  const played = await replay(runtime, NAMED[2].scenario)
  const result = {
    ...played,
    verdict: 'incomplete',
    unswept: 1018,
    swept: true,
    problems: ['first line\n  second line'],
  }
  await expectInEachFormat(
    { ...result, notPlayed: ['step 9 (steer)'], notLanded: [{ fault: 'fail', at: 'tool-effect' }] },
    'Broken, and not claimed: rejected-never-runs',
    '1,018 points were not tested',
    'cannot take it: step 9',
    'no such point: ERROR after the tool',
    'the guide',
  )
  expect(await render('markdown', [result])).toContain('first line\n  second line')
})

test("the failing input's path has its own moves in order, and the crash", async () => {
  const { failingPaths } = await replay(await target('reference:split'), NAMED[2].scenario)
  expect(failingPaths.map(({ input }) => input)).toEqual(['reply-1'])
  const events = failingPaths[0].moves.map((move) => (move === 'crash' ? move : move[0].split(' ')[1]))
  expect(events.slice(0, 6)).toEqual(['ARRIVE', 'LOGGED', 'REJECT', 'crash', 'RECOVER', 'APPLY'])
})

test("a burst's costs are the target's own, in Markdown too", async () => {
  const { result } = await cliJson(['replay', 'burst', '--target', 'broken/never-skips'])
  expect(result.options.steer).toMatchObject({ fullRuns: 2, skippedRuns: 0 })
  expect(await render('markdown', [result])).toContain('| steer | 2 | 0 |')
  expect(await render('junit', [{ ...result, seconds: 3.4 }])).toMatch(
    /<testsuite [^>]*time="3.4"[\s\S]*<testcase [^>]*time="0.1"/,
  )
})
