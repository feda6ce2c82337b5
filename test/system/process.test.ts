import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { describe, expect, test, vi } from 'vitest'
import { Executor } from '../../engine/simulation/executor.ts'
import { parseLine } from '../../engine/targets/child.ts'
import { packagesFrom } from '../../engine/targets/packages.ts'
import { NAMED } from '../../scenarios/named.ts'
import { AGENT, adapterWith, cli, cliJson, play, scratch, statuses, target } from '../helpers.ts'

describe('the reference as a process', () => {
  test.each(['reference:sqlite', 'reference:jsonl'])('%s has the history that it has in memory', async (id) => {
    const executor = new Executor(await target(id))
    for (const { scenario } of NAMED.slice(0, 4)) {
      const asStored = ({ events }) => JSON.parse(JSON.stringify(events.filter(({ type }) => type !== 'write')))
      expect(asStored(await executor.run(scenario))).toEqual(asStored(await play('reference', scenario)))
    }
  })

  test('passes under real kills, and the split strategy does not', async () => {
    const { result: good } = await cliJson(['check', 'reference:sqlite'])
    expect(good).toMatchObject({ verdict: 'pass', crashes: 'sigkill', writes: 'traced', unswept: 0 })
    expect(good.reuse.refuted).toBeUndefined()
    expect(good.rules[0].reachedWithCrash).toBeGreaterThan(0)
    const { result } = await cliJson(['replay', 'C', '--target', 'reference:sqlite:split'])
    expect(statuses(result)['rejected-never-runs']).toBe('broken')
    expect(result.landed).toEqual({ 'crash before-commit': 1 })
  })
})

test('init, doctor and check work in an empty folder, and init overwrites nothing', async () => {
  const cwd = scratch()
  expect((await cli(['init'], { cwd })).exitCode).toBe(0)
  expect((await cli(['init'], { cwd })).exitCode).toBe(3)
  expect((await cli(['doctor', 'steerproof.adapter.mts'], { cwd })).exitCode).toBe(0)
  const { exitCode, result } = await cliJson(['check', 'steerproof.adapter.mts'], { cwd })
  expect(exitCode).toBe(0)
  const lost = result.rules.find(({ id }) => id === 'accepted-is-not-lost')
  expect(lost).toMatchObject({ status: 'broken', claimed: false })
  expect(lost.counterexample.recurred.times).toBeGreaterThan(0)
  expect(statuses(result)['follows-the-model']).toBe('unobservable')
  const unnamed = await cli(['replay', lost.counterexample.file], { cwd })
  expect([unnamed.exitCode, unnamed.stderr]).toEqual([3, expect.stringContaining('not bundled')])
})

test('a claim that cannot be observed makes the run incomplete', async () => {
  const { exitCode } = await cliJson(['check', '--exec', AGENT, '--rule', 'follows-the-model', '--shard', '1/1000'])
  expect(exitCode).toBe(2)
})

test('with --runs, drawn scenarios follow the suite, and each point of both is swept', async () => {
  const { result } = await cliJson(['check', '--exec', AGENT, '--runs', '1', '--rule', 'accepted-is-not-lost'])
  expect(result).toMatchObject({ verdict: 'pass', scenarios: result.suite.scenarios + 1, unswept: 0 })
  expect(Object.keys(result.landed)).toEqual(
    expect.arrayContaining(['crash receipt', 'crash model-request', 'crash model-reply', 'crash tool-effect']),
  )
})

test.each([
  ['/chat/completions', '/elsewhere', 'prompt'],
  ["rule: 'core'", "rule: 'durable'", 'claims'],
  ['grant, context))', 'context.defaults, context))', 'grant'],
  ['join(context.dataDir, `', 'join(context.dataDir, String(process.pid) + `', 'restart'],
  ['this.context.tool({ id, name: call.name, args: call.arguments })', "Promise.resolve('ok')", 'tool'],
  ['kind, text, fields }) {', 'kind, text }, fields) {', 'fields'],
  ['join(context.dataDir, `', "join(context.dataDir, '../..', `", 'data'],
  ['ids: false', 'ids: true', 'resend'],
  ['interrupts: false', 'interrupts: true', 'interrupts'],
  ["'steer'],", "'steer', 'cancel'],", 'cancel'],
  ['if (agent.turn) return queued', 'if (agent.turn) return agent.turn.then(() => queued)', 'steer'],
])('doctor names the mistake when %s becomes %s', async (from, to, exam) => {
  const { exitCode, result } = await cliJson(['doctor', 'a.mts'], { cwd: adapterWith(from, to) })
  expect(exitCode).toBe(2)
  expect(result.checks.filter(({ status }) => status === 'wrong').map(({ id }) => id)).toEqual([exam])
})

describe('a target that does not work gets exit 2, with its last output', () => {
  test.each([
    ['dies at start', 'echo no licence >&2; exit 7', /exit code 7[\s\S]*no licence/],
    ['hangs', 'echo thinking >&2; sleep 100', /did not answer "describe"[\s\S]*thinking/],
    ['prints garbage', 'echo hello; sleep 100', /not JSON[\s\S]*hello/],
    ['prints a wrong line', `echo '{"type":"description"}'; sleep 100`, /field name/],
    ['floods its errors', 'yes flood >&2', /flooded[\s\S]*flood/],
    ['floods one line', 'cat /dev/zero', /flooded/],
  ])('one that %s', async (_what, command, message) => {
    const { exitCode, result } = await cliJson([
      'check',
      '--exec',
      command,
      '--timeout',
      command.includes('thinking') ? '1s' : '60s',
    ])
    expect([exitCode, result.verdict]).toEqual([2, 'incomplete'])
    expect(result.problems.join()).toMatch(message)
  })

  test.each([
    ['throws', 'open(session, grant) {', "open(session, grant) { throw new Error('no disk')\n", /no disk/],
    [
      'never answers',
      'const agent = agents.get(session)',
      'const agent = agents.get(session); return new Promise(() => {})',
      /did not answer the call/,
    ],
    ['claims no rule that exists', "rule: 'core'", "rule: 'coer'", /no rule "coer"/],
    ['misspells a method', 'idle: (session)', 'recovr() {}, idle: (session)', /"recovr", which is none of/],
    ['exports no adapter', 'export default', 'export const other =', /no adapter/],
  ])('an adapter that %s', async (_what, from, to, message) => {
    const { exitCode, result } = await cliJson(['check', 'a.mts', '--timeout', '4s'], { cwd: adapterWith(from, to) })
    expect(exitCode).toBe(2)
    expect(result.problems.join()).toMatch(message)
  })
})

test('an adapter that does not compile is bad input', async () => {
  const { exitCode, stderr } = await cli(['check', 'a.mts'], { cwd: adapterWith('class TinyAgent {', 'class {{') })
  expect([exitCode, stderr]).toEqual([3, expect.stringMatching(/a\.mts, line \d+/)])
})

test("a target gets neither the user's keys nor their home, unless a variable is passed", async () => {
  const cwd = scratch()
  const env = { OPENAI_API_KEY: 'secret-key', WANTED: 'on purpose', HOME: join(cwd, 'home') }
  await cli(['doctor', '--exec', `env > env.txt; ${AGENT}`, '--env', 'WANTED'], { cwd, env })
  const seen = readFileSync(join(cwd, 'env.txt'), 'utf8')
  expect(seen).toContain('WANTED=on purpose')
  expect(seen).not.toContain('secret-key')
  expect(seen).not.toContain(env.HOME)
})

test.each(['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGKILL'])(
  'after %s, no process, not even a detached one, and no scratch folder is left',
  async (signal) => {
    const [cwd, TMPDIR] = [scratch(), scratch()]
    const pids = () => readFileSync(join(cwd, 'pids'), 'utf8').trim().split('\n')
    const running = cli(['check', '--json', '--exec', `setsid env -i sleep 500 & echo $! >> pids; ${AGENT}`], {
      cwd,
      env: { TMPDIR },
    })
    await vi.waitFor(() => expect(pids().length).toBeGreaterThan(4), 60_000)
    running.kill(signal)
    const { exitCode, stdout } = await running
    if (signal === 'SIGINT') expect([exitCode, JSON.parse(stdout).problems]).toEqual([2, ['The run was interrupted.']])
    const isAlive = (pid) =>
      readdirSync('/proc').includes(pid) && !/\) Z/.test(readFileSync(`/proc/${pid}/stat`, 'utf8'))
    await vi.waitFor(() => {
      expect(pids().filter(isAlive)).toEqual([])
      expect(readdirSync(TMPDIR).filter((name) => name.startsWith('steerproof'))).toEqual([])
    }, 20_000)
  },
)

test('a missing runtime gets the command that installs it', () => {
  expect(() => packagesFrom([scratch()], ['no-such-runtime']).find('no-such-runtime')).toThrow(
    'npm install --save-dev no-such-runtime',
  )
})

test('any text is a protocol line, blank, or named as wrong', () => {
  const types = fc.constantFrom('receipt', 'write', 'written', 'model', 'tool', 'log', 'description', 'platform')
  const line = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.json(),
    fc.tuple(types, fc.object()).map(([type, rest]) => JSON.stringify({ ...rest, type })),
  )
  fc.assert(
    fc.property(line, (text) => void expect(parseLine(text)).toBeTypeOf(text.trim() ? 'string' : 'undefined')),
    { seed: 1, numRuns: 2000 },
  )
})
