import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { afterAll, describe, expect, test } from 'vitest'
import { ourToolIn } from '../../adapters/acp-calls.ts'
import { replyFor } from '../../engine/simulation/script.ts'
import { acpTarget } from '../../engine/targets/kinds.ts'
import { check, loadTarget, replay } from '../../index.ts'
import { CLI, cli, cliJson, offline, only, ROOT, send, statuses } from '../helpers.ts'

const PLANTED = join(ROOT, 'test/planted/acp-agent.mjs')
const agent = (...plants) => [process.execPath, PLANTED, ...plants].join(' ')
/** Without the plain prompt that `loadTarget` tries first. */
const planted = (plants, approvals = false) => acpTarget(agent(...plants), approvals)

const folder = mkdtempSync(join(tmpdir(), 'test-'))
afterAll(() => rmSync(folder, { recursive: true, force: true }))

const task = send('task', 'prompt', { plan: ['tool'] })
const oneCrash = { steps: [task], faults: [{ fault: 'crash', at: 'rest' }] }
const ONE_CRASH = join(folder, 'one-crash.json')
writeFileSync(ONE_CRASH, JSON.stringify({ version: 1, ...oneCrash }))
const SURVIVES = { 'receipt-is-durable': 'held', 'conversation-is-kept': 'held', 'recovery-converges': 'held' }

test.each([
  [{ title: 'steerproof_lookup' }, 'lookup'],
  [{ name: 'mcp__steerproof__deploy', title: 'Deploying' }, 'deploy'],
  [{ title: 'publish (steerproof MCP Server)', kind: 'other' }, 'publish'],
  [{ title: 'publish(note: x)', toolCallId: 'mcp_steerproof_publish__call_1_1_0' }, 'publish'],
  [{ title: 'lookup' }, undefined],
  [{ title: 'cloud_deploy' }, undefined],
  [{ title: 'rm steerproof/lookup' }, undefined],
  [{ title: 'steerproof deploy', kind: 'execute' }, undefined],
  [{ name: 'shell', title: 'steerproof_lookup' }, undefined],
])('the call %j is for our tool %s', (report, tool) => {
  expect(ourToolIn([{ toolCallId: 'call_1_1_0', ...report }])).toBe(tool)
})

// Most of their time is the engine's wait for a receipt, so they run side by side.
describe.concurrent('a planted agent', () => {
  test('passes a shard if it is correct', async () => {
    const target = await planted([])
    const result = await check(target, { shard: only(target, 'only'), workers: 8, out: join(folder, 'out') })
    expect(result).toMatchObject({ verdict: 'pass', problems: [], writes: 'traced' })
    expect(statuses(result)).toMatchObject({ 'receipt-is-durable': 'held', 'recovery-converges': 'held' })
  })

  test('is caught if it forgets a turn. Its command runs in this folder, and is in the one for a replay', async () => {
    const flags = ['--acp', 'node acp-agent.mjs never-saves', '--acp-approvals']
    const { exitCode, result } = await cliJson(['replay', ONE_CRASH, ...flags], { cwd: dirname(PLANTED) })
    expect(exitCode).toBe(1)
    expect(statuses(result)).toMatchObject({ 'receipt-is-durable': 'broken', 'conversation-is-kept': 'broken' })
    expect(result.replay).toContain("--acp 'node acp-agent.mjs never-saves' --acp-approvals")
  })

  test('is caught if a session does not load', async () => {
    const early = { steps: [task], faults: [{ fault: 'crash', at: 'model-request' }] }
    const { verdict, rules } = await replay(await planted(['saves-late']), early, { rules: ['recovery-converges'] })
    expect([verdict, rules[0].finding]).toEqual(['fail', expect.stringContaining('answered session/load with')])
  })

  test('may have only session/resume and MCP by a command, and gets no leave for another tool', async () => {
    const result = await replay(await planted(['minimal', 'asks-for-shell']), oneCrash)
    expect(result.verdict).toBe('pass')
    expect(statuses(result)).toMatchObject({ ...SURVIVES, 'effects-at-most-once': 'held' })
  })

  test.for([
    [[], 'held'],
    [['ignores-denial'], 'broken'],
  ])('with %j, denied-never-runs is %s', async ([plants, status]) => {
    const steps = [send('risky', 'prompt', { plan: ['approve'] }), send('no', 'resolve', { decision: 'deny' })]
    const result = await replay(await planted(plants, true), { steps, calm: false })
    expect(statuses(result)['denied-never-runs']).toBe(status)
  })

  test('confirms a cancel by its stop reason', async () => {
    const steps = [task, send('stop', 'cancel', { at: 'model', target: 'task' })]
    const result = await replay(await planted([]), { steps, calm: false })
    expect(statuses(result)['cancelled-stays-cancelled']).toBe('held')
  })

  test.for([
    [agent('ignores-model'), 'did not ask the scripted model'],
    [agent('no-load'), 'offers neither session/load nor session/resume'],
    [`echo Welcome; ${agent()}`, 'not JSON-RPC: Welcome'],
  ])('is not judged if it cannot be: %#', async ([acp, message]) => {
    await expect(loadTarget({ acp })).rejects.toThrow(message)
  })
})

test("the model calls our tool, and not one of the agent's own that ends in the same word", () => {
  const request = { tools: ['cloud_deploy', 'deploy', 'mcp__steerproof__deploy'] }
  expect(replyFor('forbidden', request, '1').calls[0].name).toBe('mcp__steerproof__deploy')
})

test('--acp goes with no other target', async () => {
  const { exitCode, stderr } = await cli(['check', 'reference', '--acp', 'agent'])
  expect([exitCode, stderr]).toEqual([3, expect.stringContaining('a target or --acp, not both')])
})

// On a busy machine, opencode now and then fails to make a session.
test.each(['gemini', 'opencode'])('the real agent %s goes on after a crash', { retry: 1 }, async (name) => {
  const acp = `sh examples/acp-${name}.sh runtimes/packages/${name}/node_modules/.bin/${name}`
  const { stdout } = await offline(CLI, 'replay', ONE_CRASH, '--acp', acp, '--timeout', '120s', '--json')
  const result = JSON.parse(stdout)
  expect(result).toMatchObject({ problems: [], verdict: 'pass', replay: expect.stringContaining(`--acp '${acp}'`) })
  expect(statuses(result)).toMatchObject(SURVIVES)
})
