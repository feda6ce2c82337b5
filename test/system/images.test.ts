import { once } from 'node:events'
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { execaSync } from 'execa'
import { describe, expect, onTestFinished, test } from 'vitest'
import { loadTarget } from '../../adapters/load.ts'
import { check } from '../../engine/commands/check.ts'
import { merge } from '../../engine/commands/merge.ts'
import { replay } from '../../engine/commands/replay.ts'
import { count, emptyStats } from '../../engine/results/stats.ts'
import { Reuse } from '../../engine/search/reuse.ts'
import { sweep } from '../../engine/search/sweep.ts'
import { Executor } from '../../engine/simulation/executor.ts'
import { isHeldAt } from '../../model/faults.ts'
import { RULES } from '../../properties/index.ts'
import { cliJson, only, PLANTED, PYTHON, planted, ROOT, scratch, send, statuses, storyOf } from '../helpers.ts'

/** The shard that has the suite's first scenario alone. */
const FIRST = { index: 1, count: 1000 }

describe('a default check of a small runtime with a plain adapter', () => {
  test('passes the correct one, with the whole suite in reused processes', async () => {
    const phases = new Set()
    const onProgress = ({ phase, secondsLeft }) => secondsLeft >= 0 && phases.add(phase)
    const result = await check(await planted('nothing'), { out: scratch(), onProgress })
    expect(result).toMatchObject({
      verdict: 'pass',
      writes: 'traced',
      unswept: 0,
      // It never retries, so the fault that is planned for a retry has no place.
      missed: 1,
      suite: { complete: true },
    })
    expect(result.recoveries).toBeLessThan(result.crashPoints)
    expect(result.reuse.executions).toBeGreaterThan(result.reuse.audits)
    expect(result.reuse.audits).toBeGreaterThan(2)
    expect(Object.keys(result.landed)).toEqual(
      expect.arrayContaining(['crash after-write', 'crash receipt', 'fail before-write', 'tear before-write']),
    )
    expect([...phases]).toEqual(['suite'])
  })

  test.each([
    [
      'unawaited-rejection',
      'early',
      'rejected-never-runs',
      /main\.inbox\.new, which holds early[\s\S]*rejected[\s\S]*CRASH/,
    ],
    ['rewrite-in-place', 'plain', 'accepted-is-not-lost', /truncation of data\/main\.\w+\n.*(CRASH|DISK FULL|TORN)/],
    ['move-removes-first', 'plain', 'accepted-is-not-lost', /rename to data\/\w+\.inbox\n[\s\S]*CRASH/],
    ['move-adds-first', 'only', 'delivered-once', /rename to data\/main\.json\n[\s\S]*CRASH/],
    [
      'swallowed-error',
      'older',
      'accepted-is-not-lost',
      /sends steer[\s\S]*DISK FULL[\s\S]*failed write to data\/\w+\.inbox/,
    ],
    ['cache-by-path', 'only', 'receipt-is-durable', /CRASH/],
  ])('finds %s with the input %s, under %s, and that replays elsewhere', async (plant, input, rule, story) => {
    const runtime = await planted(plant)
    const result = await check(runtime, { rules: [rule], shard: only(runtime, input), out: scratch() })
    expect(result).toMatchObject({ verdict: 'fail', suite: { complete: true } })
    expect(storyOf(result.rules[0])).toMatch(story)
    const { file } = result.rules[0].counterexample
    const TMPDIR = join(scratch(), 'a much longer path than before')
    mkdirSync(TMPDIR)
    const args = ['replay', file, '--target', PLANTED, '--env', 'PLANT']
    expect(statuses((await cliJson(args, { env: { TMPDIR, PLANT: plant } })).result)[rule]).toBe('broken')
  })

  test('notices a runtime that remembers in a used process, and finds its bug in new ones', async () => {
    const options = { rules: ['receipt-is-durable'], shard: { index: 1, count: 6 }, out: scratch() }
    const result = await check(await planted('cache-by-session'), options)
    expect(result).toMatchObject({ verdict: 'fail', reuse: { refuted: expect.any(String) } })
  })
})

test('images and a run for each point give the same findings, point by point', async () => {
  const target = await planted('move-removes-first')
  const scenario = { steps: [send('p', 'prompt'), send('s', 'steer', { at: 'model' })] }
  async function findings(storage, options) {
    const found = {}
    const setup = await new Executor(target).on(storage).prepare(scenario)
    await sweep(setup, { faults: [], crashes: 1, workers: 2, ...options }, (execution) => {
      found[JSON.stringify(execution.landed)] = count(emptyStats(), RULES, execution).map(([rule]) => rule.id)
    })
    return found
  }
  const reuse = new Reuse(target.process.pool(2), target)
  const byImages = await findings(reuse.pool, { expand: reuse.expand }).finally(() => reuse.dispose())
  expect(Object.values(byImages).flat()).toContain('accepted-is-not-lost')
  expect(await findings(target, { plain: true })).toEqual(byImages)
  const whereHeld = (found) => Object.entries(found).filter(([faults]) => isHeldAt(JSON.parse(faults)[0]?.at))
  expect(whereHeld(await findings(target.process.untraced)).sort()).toEqual(whereHeld(byImages).sort())
})

test('a failed write is found by its name, and is not counted where there is no such write', async () => {
  const target = await planted('nothing')
  const fault = { fault: 'fail', at: 'before-write', input: 'p', file: 'data/main.inbox.new' }
  const { landed, story } = await replay(target, { steps: [send('p', 'prompt')], faults: [fault] })
  expect(landed).toEqual({ 'fail before-write': 1 })
  expect(story.map(({ text }) => text)).toContainEqual(expect.stringMatching(/^error for p: EFBIG/))
  const elsewhere = { ...fault, file: 'data/other' }
  expect(await replay(target, { steps: [send('p', 'prompt')], faults: [elsewhere] })).toMatchObject({
    swept: true,
    notLanded: [elsewhere],
  })
})

/** The example in Python with one change, as a command. */
function agentWith(from, to, before = '', options = {}) {
  const [source, file] = [readFileSync(join(ROOT, 'examples/agent.py'), 'utf8'), join(scratch(), 'agent.py')]
  expect(source).toMatch(from)
  writeFileSync(file, source.replace(from, to))
  return loadTarget({ exec: `${before} ${PYTHON} ${file}` }, options)
}

describe('behind an adapter that is slow to pass a receipt on', () => {
  const relay = `${PYTHON} ${join(ROOT, 'test/planted/relay.py')}`
  const SAVE_THEN_ANSWER = /( +self\.save\(\) {2}#.*\n)(.*\n)/
  const scenario = {
    steps: [send('p', 'prompt'), send('s', 'steer', { at: 'model' })],
    faults: [{ fault: 'crash', at: 'receipt', input: 's' }],
  }
  test.each([
    ['$1$2', 'held'],
    ['$2$1', 'broken'],
  ])('a server whose write and answer come as %s is %s', async (order, status) => {
    const result = await replay(await agentWith(SAVE_THEN_ANSWER, order, relay), scenario)
    expect(statuses(result)['accepted-is-not-lost']).toBe(status)
  })
})

test('a runtime that cannot start after a crash is a finding, and no other rule passes in silence', async () => {
  const target = await agentWith(/self\.path \+ "\.new"/g, 'self.path')
  const found = await check(target, { shard: FIRST, rules: ['recovery-converges'], out: scratch() })
  expect(found.rules[0].finding).toMatch(/after the fault, the target ended by itself/)
  const other = await check(target, { shard: FIRST, rules: ['accepted-is-not-lost'], out: scratch() })
  expect(other).toMatchObject({ verdict: 'incomplete', problems: [expect.stringContaining('cut short')] })
})

describe('a check is incomplete, and says why,', () => {
  test('if the time ends the suite, also in one shard of several', async () => {
    const target = await planted('nothing')
    const result = await check(target, { timeMs: 1, shard: { index: 1, count: 1 }, out: scratch() })
    expect(result).toMatchObject({ verdict: 'incomplete', suite: { complete: false } })
    expect(result.problems).toEqual([expect.stringContaining('before the suite was done')])
    expect(merge([result])).toMatchObject({ verdict: 'incomplete', suite: { complete: false } })
  })

  test('if a file is changed through mmap', async () => {
    const mapped = `def save(self):
        import mmap
        with open(self.path + ".mapped", "w+b") as file:
            file.truncate(8)
            mmap.mmap(file.fileno(), 8).write(b"unseen")`
    const target = await agentWith('def save(self):', mapped)
    const result = await check(target, { shard: FIRST, out: scratch() })
    expect(result).toMatchObject({ verdict: 'incomplete', writes: 'unseen' })
    expect(result.problems).toEqual([expect.stringContaining('data/main.json.mapped')])
  })

  test('if input is kept outside the data folder', async () => {
    const target = await agentWith(
      'def save(self):',
      `def save(self):
        with open(${JSON.stringify(join(scratch(), 'elsewhere'))}, "a+") as file:
            json.dump(self.state, file)`,
    )
    const { problems } = await check(target, { shard: FIRST, out: scratch() })
    expect(problems).toEqual([expect.stringMatching(/keeps input in \S+\/elsewhere/)])
  })

  test('if its files are only a log, and its state is in a service', async () => {
    const stored = new Map()
    const server = createServer(async (request, response) => {
      // A kill can cut a request off.
      const body = await text(request).catch(() => '')
      if (body) stored.set(request.url, body)
      response.end(stored.get(request.url) ?? '{"messages": [], "inbox": []}')
    })
    await once(server.listen(0, '127.0.0.1'), 'listening')
    onTestFinished(() => server.close())
    const remote = `self.url = "http://127.0.0.1:${server.address().port}" + self.path
        self.state = json.load(__import__("urllib.request").request.urlopen(self.url))

    def save(self):
        __import__("urllib.request").request.urlopen(self.url, json.dumps(self.state).encode())`
    const target = await agentWith(/if os\.path\.exists[\s\S]*def save\(self\):/, remote, '', { allowNetwork: true })
    const result = await check(target, { shard: FIRST, out: scratch() })
    expect(result).toMatchObject({
      writes: 'unseen',
      problems: [expect.stringContaining('does not keep its conversations in its data folder')],
    })
  })

  test('if there is no tracer, unless --unseen-writes accepts that', async () => {
    const PATH = scratch()
    for (const name of ['sh', 'cat', 'rm', 'sleep', 'basename'])
      symlinkSync(execaSync('which', [name]).stdout, join(PATH, name))
    const run = (...more) => cliJson(['check', PLANTED, '--shard', '1/1000', ...more], { env: { PATH } })
    const refused = await run()
    expect([refused.exitCode, refused.result.writes]).toEqual([2, 'unseen'])
    expect(refused.result.problems).toEqual([expect.stringMatching(/strace is not installed.*--unseen-writes/)])
    const summary = join(scratch(), 'summary.md')
    const accepted = await run('--unseen-writes', '--report', `markdown=${summary}`)
    expect([accepted.exitCode, accepted.result.crashPoints]).toEqual([0, accepted.result.recoveries])
    expect(readFileSync(summary, 'utf8')).toMatch(/\*\*PASS\*\*.*writes were not seen/)
  })
})
