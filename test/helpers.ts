import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { execa, execaSync } from 'execa'
import { expect, onTestFinished } from 'vitest'
import { findBundled } from '../adapters/index.ts'
import { check } from '../engine/commands/check.ts'
import { Executor } from '../engine/simulation/executor.ts'
import { bundledTarget } from '../engine/targets/kinds.ts'
import { suiteFor } from '../scenarios/suite.ts'

export const ROOT = fileURLToPath(new URL('..', import.meta.url))

/** The program itself: a version manager's shim would take longer than all the rest of a life. */
export const PYTHON = execaSync('python3', ['-c', 'import sys; print(sys.executable)']).stdout

export const AGENT = `${PYTHON} ${join(ROOT, 'examples/agent.py')}`
export const PLANTED = join(ROOT, 'test/planted/runtime.mts')
/** It is compiled once, because these tests start it thousands of times. */
export const planted = (PLANT) =>
  bundledTarget(PLANTED, PLANTED, ['default'], { env: { PLANT, MARKER: join(scratch(), 'marker') } })

/** The example adapter with one change, in a folder of its own. */
export function adapterWith(from, to, name = 'a.mts') {
  const [template, cwd] = [readFileSync(join(ROOT, 'examples/adapter.mts'), 'utf8'), scratch()]
  expect(template).toContain(from)
  writeFileSync(join(cwd, name), template.replace(from, to))
  return cwd
}

/** The shard that has only one scenario of a real process's suite: the one that sends this input. */
export function only({ traits }, input) {
  const index = suiteFor(traits).findIndex(({ scenario }) => scenario.steps.some(({ id }) => id === input)) + 1
  expect(index).toBeGreaterThan(0)
  return { index, count: 1000 }
}

export const checkOne = (runtime, input, options) =>
  check(runtime, { shard: only(runtime, input), out: scratch(), ...options })
export const storyOf = ({ counterexample }) => counterexample.story.map(({ text }) => text).join('\n')

export const target = async (id) => (await findBundled(id)).load()
export const play = async (id, scenario) => new Executor(await target(id)).run(scenario)
export const send = (id, kind, more = {}) => ({ do: 'send', id, kind, ...more })
export const statuses = (result) => Object.fromEntries(result.rules.map(({ id, status }) => [id, status]))

export function scratch() {
  const folder = mkdtempSync(join(tmpdir(), 'test-'))
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }))
  return folder
}

export const CLI = join(ROOT, 'dist/cli/main.js')

export const cli = (args, options = {}) =>
  execa(process.execPath, [CLI, ...args], { reject: false, cwd: options.cwd ?? scratch(), ...options })

/** Third-party code runs only where there is no network but loopback. */
export const offline = (...args) =>
  execa(join(ROOT, 'scripts/offline'), [process.execPath, ...args], { cwd: ROOT, reject: false })

export async function cliJson(args, options) {
  const { exitCode, stdout, stderr } = await cli([...args, '--json'], options)
  if (!stdout) throw new Error(`exit ${exitCode}: ${stderr}`)
  return { exitCode, result: JSON.parse(stdout) }
}
