import { once } from 'node:events'
import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:net'
import { join } from 'node:path'
import { execa } from 'execa'
import fc from 'fast-check'
import { expect, test, vi } from 'vitest'
import { maskBytesFor } from '../engine/targets/secrets.ts'
import { adapterWith, cli, cliJson, ROOT, scratch, send } from './helpers.ts'

const LOST_STEER = {
  version: 1,
  steps: [send('task', 'prompt'), send('hint', 'steer', { at: 'model' })],
  faults: [{ fault: 'crash', at: 'model-request' }],
}

function withScenario(cwd) {
  writeFileSync(join(cwd, 's.json'), JSON.stringify(LOST_STEER))
  return cwd
}

test("the evidence has each process's output, the requests, the writes and the data, and no secret", async () => {
  const KEY = 'sk-9f8e7d6c5b4a3210'
  const leak =
    "open(session, grant) { console.log('key', process.env.KEY); appendFileSync(join(context.dataDir, 'key'), 'key ' + process.env.KEY); grant.role += process.env.KEY\n"
  const cwd = withScenario(adapterWith('open(session, grant) {', leak))
  const args = ['replay', 's.json', '--target', 'a.mts', '--env', 'KEY', '--evidence', 'e']
  expect((await cliJson(args, { cwd, env: { KEY } })).result.evidence).toBe('e')
  const files = readdirSync(join(cwd, 'e'), { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile())
  const read = (path) => readFileSync(join(cwd, 'e', path), 'utf8')
  for (const { parentPath, name } of files)
    expect(readFileSync(join(parentPath, name), 'utf8')).not.toMatch(/9f8e|5b4a/)
  expect([read('process-1.log'), read('process-2.log')]).toEqual(['key $KEY\n', 'key $KEY\n'])
  expect(read('data-at-crash-1/data/key')).toBe(`key ${'*'.repeat(KEY.length)}`)
  expect(read('data-at-crash-1/data/main.jsonl')).not.toContain('probe')
  expect(read('data-after-recovery/data/main.jsonl')).toContain('probe')
  const lines = (path) => read(path).trim().split('\n').map(JSON.parse)
  expect(lines('model-requests.jsonl').at(-1)).toMatchObject({ process: 2, body: { model: 'model-large' } })
  expect(lines('writes.jsonl')).toContainEqual(expect.objectContaining({ text: expect.stringContaining('[[task]]') }))
})

test('a secret is masked in bytes, also if a store splits it', () => {
  const secret = fc.stringMatching(/^[a-z]{24,60}$/)
  fc.assert(
    fc.property(secret, fc.nat(24), (KEY, at) => {
      const bytes = Buffer.from(`\0${KEY.slice(0, at)}\0\0${KEY.slice(at)}\0`)
      const masked = maskBytesFor({ KEY })(bytes)
      expect(masked).toHaveLength(bytes.length)
      expect(masked.toString().match(/[a-z]/g)?.length ?? 0).toBeLessThanOrEqual(10)
    }),
    { seed: 1 },
  )
})

test('evidence does not go into a folder with other files', async () => {
  const { exitCode, stderr } = await cli(['replay', 'A', '--evidence', '.'], { cwd: withScenario(scratch()) })
  expect([exitCode, stderr]).toEqual([3, expect.stringContaining('other files')])
})

/** Attaches, prints where the process has stopped, and lets it go on. */
const DEBUGGER = `const [{ webSocketDebuggerUrl }] = await (await fetch('http://127.0.0.1:' + process.argv[1] + '/json')).json()
  const socket = new WebSocket(webSocketDebuggerUrl)
  const send = (method, params) => socket.send(JSON.stringify({ id: 1, method, params }))
  socket.onopen = () => ['Debugger.enable', 'Runtime.runIfWaitingForDebugger'].forEach((method) => send(method))
  socket.onmessage = ({ data }) => {
    const { method, result } = JSON.parse(data)
    if (method === 'Debugger.paused') send('Runtime.evaluate', { expression: 'process.argv[1]' })
    if (result?.result) console.log(result.result.value), send('Debugger.resume')
  }`

test.each([
  ['adapter.mts', 'serve.mjs'],
  ['http-adapter.mts', 'example-server.mjs'],
])('with --inspect, %s recovers only once a debugger has come to %s', async (adapter, program) => {
  const free = createServer().listen(0, '127.0.0.1')
  await once(free, 'listening')
  const port = String(free.address().port)
  free.close()
  const args = ['replay', 's.json', '--target', join(ROOT, 'examples', adapter), '--inspect', port, '--timeout', '20s']
  const running = cli(args, { cwd: withScenario(scratch()) })
  let said = ''
  running.stderr.on('data', (text) => {
    said += text
  })
  await vi.waitFor(() => expect(said).toContain('Debugger listening'), 120_000)
  const flags = ['--experimental-websocket', '--input-type=module']
  expect((await execa(process.execPath, [...flags, '-e', DEBUGGER, port])).stdout).toContain(program)
  expect((await running).stdout).toMatch(/host 2 opens[\s\S]*PASS/)
  expect(said.match(/Debugger listening/g)).toHaveLength(1)
})
