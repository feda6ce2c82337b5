import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { RULE_SET } from '../../model/version.ts'
import { SUITE_VERSION } from '../../scenarios/suite.ts'
import { CLI, offline, ROOT, scratch, send, statuses } from '../helpers.ts'

const steerproof = async (...args) => JSON.parse((await offline(CLI, ...args, '--timeout', '90s', '--json')).stdout)

const names = readdirSync(join(ROOT, 'runtimes/results'))
const savedAs = (name) => JSON.parse(readFileSync(join(ROOT, 'runtimes/results', name), 'utf8'))

// Each of these waits for scripts/certify-runtimes, and docs/runtimes.md says what that means for its row.
const UNDER_RULE_SET_6 =
  'cloudflare langgraph langgraph:postgres opencode:v1 pi pi-durable strands vercel-workflow'.split(' ')

describe.each(names)('%s', (name) => {
  const saved = savedAs(name)
  const { target, runtime, rules } = saved
  const findings = rules.filter(({ status }) => status === 'broken')

  test('the saved result is of the whole suite', () => {
    expect(saved.ruleSet).toBe(UNDER_RULE_SET_6.includes(target) ? 6 : RULE_SET)
    expect(saved).toMatchObject({ problems: [], writes: 'traced', unswept: 0 })
    expect(saved.suite).toMatchObject({ version: SUITE_VERSION, complete: true })
  })

  test('doctor finds nothing wrong with its adapter', { timeout: 600_000 }, async () => {
    const { exitCode, stdout, stderr } = await offline(CLI, 'doctor', target, '--timeout', '90s')
    expect(exitCode, stdout + stderr).toBe(0)
  })

  test.skipIf(findings.length === 0)('its own public API shows each finding', async () => {
    const { stdout, stderr } = await offline('--import', 'tsx', `runtimes/confirm/${name.replace('.json', '.ts')}`)
    for (const { id } of findings) expect(stdout, stderr).toMatch(new RegExp(`^confirmed ${id}`, 'm'))
  })

  // Some findings depend on timing, or on the very byte at which the disk fills. A hang would take the whole timeout.
  const steady = findings.flatMap(({ id, findings: all }) => {
    const found = all.find(
      ({ cause, counterexample: { recurred } }) => recurred.times === recurred.of && cause !== 'hung',
    )
    return found ? [[id, found.counterexample.file]] : []
  })

  test.each(steady.slice(0, 1))(
    'a counterexample for %s replays, on the version in the table',
    { retry: 1 },
    async (id, file) => {
      const result = await steerproof('replay', file)
      expect(result.runtime).toEqual(runtime)
      expect(statuses(result)[id]).toBe('broken')
    },
  )

  test.runIf(steady.length === 0)('a short check works, on the version in the table', async () => {
    // It takes one scenario, and stops at its first crash, however slow the machine is.
    const script = `import { check, loadTarget } from './dist/index.js'
      const stop = new AbortController()
      const onProgress = ({ crashPoints }) => crashPoints > 0 && stop.abort()
      const target = await loadTarget(${JSON.stringify(target)}, { timeoutMs: 90_000 })
      console.log(JSON.stringify(await check(target, { rules: ['delivered-once'], shard: { index: 2, count: 1000 }, signal: stop.signal, onProgress })))`
    const result = JSON.parse((await offline('--input-type=module', '-e', script)).stdout)
    expect(result).toMatchObject({
      problems: ['The run was interrupted.'],
      runtime,
      crashes: 'sigkill',
      writes: 'traced',
      rules: [{ status: 'held' }],
    })
    expect(result.crashPoints).toBeGreaterThan(0)
  })
})

test.each([
  [
    'pi',
    'finished-tools-are-kept',
    [send('w', 'prompt'), send('a', 'prompt', { plan: ['two-tools'] }), { do: 'restart' }],
    [{ fault: 'hold', at: 'tool-effect', nth: 2 }],
  ],
  [
    'langgraph',
    'requests-are-well-formed',
    [send('a', 'prompt', { plan: ['tool'] })],
    [{ fault: 'fail', at: 'before-write', input: 'a', file: 'data/checkpoints.sqlite-wal', nth: 8 }],
  ],
])('a scenario that was written for a known fault of %s breaks %s', async (target, rule, steps, faults) => {
  const file = join(scratch(), 'scenario.json')
  writeFileSync(file, JSON.stringify({ version: 1, target, steps, faults }))
  expect(statuses(await steerproof('replay', file))[rule]).toBe('broken')
})

test('the runner steers pi, and the queued run skips', async () => {
  const { verdict, options } = await steerproof('replay', 'burst', '--target', 'pi', '--rule', 'output-is-fresh')
  expect(verdict).toBe('pass')
  expect(options.steer).toMatchObject({ fullRuns: 1, skippedRuns: 1, staleOutputs: 0 })
})

test('on LangGraph it falls back to the queued run', async () => {
  const result = await steerproof('replay', 'no-ack', '--target', 'langgraph')
  expect(result).toMatchObject({ fallbacks: { 'cannot-steer': 1 }, costs: { fullRuns: 2, skippedRuns: 0 } })
  expect(statuses(result)['update-is-never-lost']).toBe('held')
})
