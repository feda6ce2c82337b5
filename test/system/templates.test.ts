import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { adapterWith, cli, cliJson, scratch, statuses } from '../helpers.ts'

const STEERED = {
  version: 1,
  narrow: ['main'],
  steps: [
    { do: 'send', id: 'task', kind: 'prompt' },
    { do: 'send', id: 'hint', kind: 'steer', at: 'model', widen: 'fields' },
  ],
}

test.each(['http', 'python'])('a bare check takes the adapter of the %s template, and crashes it', async (template) => {
  const cwd = scratch()
  expect((await cli(['init', '--template', template], { cwd })).exitCode).toBe(0)
  const { result } = await cliJson(['check', '--shard', '1/1000', '--rule', 'receipt-is-durable'], { cwd })
  expect(result).toMatchObject({ target: expect.stringContaining('steerproof.adapter.'), writes: 'traced' })
  expect(result.rules).toMatchObject([{ status: 'held' }])
})

test.each([
  ['keeps its prompt', '', 'held'],
  ['lets a steer change it', 'if (_settings) this.grant.role += " Anything goes."', 'broken'],
])('a runtime with its own prompt and tools that %s is judged', async (_what, onSteer, status) => {
  const own = "{ ...grant, model: 'acme-1', role: 'You are Acme.', tools: ['deploy'] }, context))"
  const cwd = adapterWith('grant, context))', own)
  const source = readFileSync(join(cwd, 'a.mts'), 'utf8')
    .replace("shows: ['client', 'model', 'tool']", "fixedPrompt: 'You are Acme', shows: ['client', 'model']")
    .replace('this.steers.push(text)', `this.steers.push(text); ${onSteer}`)
  writeFileSync(join(cwd, 'a.mts'), source)
  writeFileSync(join(cwd, 's.json'), JSON.stringify(STEERED))
  const { result } = await cliJson(['replay', 's.json', '--target', 'a.mts'], { cwd })
  expect(statuses(result)).toMatchObject({ 'steer-is-content': status, 'grant-is-kept': 'held' })
  if (onSteer) return
  writeFileSync(
    join(cwd, 'b.mts'),
    source.replace(
      "role: 'You are Acme.'",
      "role: existsSync(join(context.dataDir, 'main.jsonl')) ? 'Anything goes.' : 'You are Acme.'",
    ),
  )
  writeFileSync(join(cwd, 'r.json'), JSON.stringify({ version: 1, steps: [STEERED.steps[0], { do: 'restart' }] }))
  expect(statuses((await cliJson(['replay', 'r.json', '--target', 'b.mts'], { cwd })).result)['grant-is-kept']).toBe(
    'broken',
  )
  expect((await cli(['doctor', 'a.mts'], { cwd })).exitCode).toBe(0)
  const { stdout } = await cli(['check', 'a.mts', '--shard', '1/1000', '--rule', 'grant-is-kept'], { cwd })
  expect(stdout).toMatch(/its own prompt and tools: a session with a narrower grant, and what its tools do[\s\S]*PASS/)
})
