import { once } from 'node:events'
import { existsSync, openSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:net'
import { join } from 'node:path'
import { execaSync } from 'execa'
import fc from 'fast-check'
import { describe, expect, onTestFinished, test } from 'vitest'
import { maskBytesFor, maskFor } from '../../engine/targets/secrets.ts'
import { AGENT, adapterWith, cli, cliJson, PYTHON, scratch, send } from '../helpers.ts'

const ONE = ['--shard', '1/1000']

/** A server of this test's own, which counts its connections. */
async function service(...address) {
  const server = createServer((socket) => {
    server.visits++
    socket.on('error', () => {}).end()
  })
  await once(server.listen(...address), 'listening')
  onTestFinished(() => server.close())
  return Object.assign(server, { visits: 0 })
}

/** A PATH on which these programs fail, as they do where the kernel refuses them. */
function refusing(...programs) {
  const folder = scratch()
  for (const name of programs) writeFileSync(join(folder, name), '#!/bin/sh\nexit 1\n', { mode: 0o755 })
  return { PATH: `${folder}:${process.env.PATH}` }
}

describe.each([
  ['a port', () => [0, '127.0.0.1'], ({ port }) => `socket().connect_ex(("127.0.0.1", ${port}))`],
  ['a socket with a path', () => [join(scratch(), 'socket')], (path) => `socket(AF_UNIX).connect_ex("${path}")`],
])('a target that connects to %s', (_what, addressOf, connect) => {
  async function visit(flags, env) {
    const server = await service(...addressOf())
    const command = `${PYTHON} -c 'from socket import *; ${connect(server.address())}'; ${AGENT}`
    return { server, ...(await cliJson(['check', '--exec', command, ...ONE, ...flags], { env })) }
  }

  test('does not reach it', async () => {
    const { server, exitCode } = await visit([])
    expect([exitCode, server.visits]).toEqual([0, 0])
  })

  test('is stopped where there are no namespaces', async () => {
    const { exitCode, result } = await visit([], refusing('unshare'))
    expect([exitCode, result.problems.join()]).toEqual([2, expect.stringMatching(/tried to reach .*--allow-network/)])
  })

  test('reaches it with --allow-network', async () => {
    const { server, exitCode } = await visit(['--allow-network'], refusing('unshare'))
    expect([exitCode, server.visits > 0]).toEqual([0, true])
  })
})

test('with no namespaces, a target may still reach its model and its own server', async () => {
  const own = `async start(context) {
    const server = (await import('node:http')).createServer((_, response) => response.end())
    await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve))
    await fetch('http://127.0.0.1:' + server.address().port)`
  const { exitCode } = await cli(['doctor'], { cwd: adapterWith('start(context) {', own), env: refusing('unshare') })
  expect(exitCode).toBe(0)
})

test('with neither namespaces nor a tracer, no target is started', async () => {
  const cwd = scratch()
  const { exitCode, result } = await cliJson(['check', '--exec', 'touch started'], {
    cwd,
    env: refusing('unshare', 'strace'),
  })
  expect([exitCode, existsSync(join(cwd, 'started'))]).toEqual([2, false])
  expect(result.problems.join()).toContain('--allow-network')
})

test('a detached process dies in the crash of the target that started it', async () => {
  const cwd = scratch()
  const before = 'for pid in $(cat pids); do grep -s "State:.[RS]" /proc/$pid/status >> alive; done'
  writeFileSync(join(cwd, 's.json'), JSON.stringify({ version: 1, steps: [send('a', 'prompt'), { do: 'restart' }] }))
  await cli(['replay', 's.json', '--exec', `${before}; setsid env -i sleep 500 & echo $! >> pids; ${AGENT}`], { cwd })
  expect(readFileSync(join(cwd, 'pids'), 'utf8').trim().split('\n')).toHaveLength(3)
  expect(readFileSync(join(cwd, 'alive'), 'utf8')).toBe('')
})

describe('the value of a passed variable', () => {
  const KEY = 'sk-"9f8e"/7d6c+5b4a'

  test('is in no output and no file', async () => {
    const leak = "if (kind === 'steer') { console.error(process.env.KEY); agent.grant.role += process.env.KEY }"
    const cwd = adapterWith(
      "if (agent.turn && kind === 'prompt') return rejected('busy')",
      `${leak}\nif (agent.turn && kind === 'prompt') return rejected(process.env.KEY)`,
    )
    const steps = [send('a', 'prompt'), send('b', 'prompt', { at: 'model' }), send('s', 'steer')]
    writeFileSync(join(cwd, 's.json'), JSON.stringify({ version: 1, steps }))
    const reports = ['json', 'html', 'junit', 'markdown'].flatMap((format) => ['--report', `${format}=out/${format}`])
    const options = { cwd, env: { KEY } }
    const played = await cli(
      ['replay', 's.json', '--target', 'a.mts', '--env', 'KEY', '--history', 'out/history', ...reports],
      options,
    )
    const died = await cli(['check', '--exec', 'echo "$KEY" >&2; echo "$KEY"', '--env', 'KEY'], options)
    const files = readdirSync(join(cwd, 'out')).map((name) => readFileSync(join(cwd, 'out', name), 'utf8'))
    expect([played.exitCode, died.exitCode, files.length]).toEqual([1, 2, 5])
    for (const text of [played.stdout, died.stdout, ...files])
      expect([text.includes('KEY'), /9f8e|7d6c/.test(text)]).toEqual([true, false])
  })

  test('is masked in any text, as JSON and in a URL', () => {
    const secret = fc.string({ minLength: 8 }).map((text) => `s3${text}3t`)
    fc.assert(
      fc.property(secret, fc.string(), (KEY, around) => {
        const text = [KEY, JSON.stringify(KEY), encodeURIComponent(KEY)].join(around)
        expect(maskFor({ KEY })(text).match(/\$KEY/g).length).toBeGreaterThanOrEqual(3)
      }),
      { seed: 1 },
    )
  })

  test("is masked in each of Python's encodings", () => {
    const TOKEN = 'sk-Zq81/xKp+77 Wv=éTail\\M4"n0'
    const script = `import html, json, sys, urllib.parse as url
for write in (url.quote, url.quote_plus, json.dumps, lambda v: json.dumps(json.dumps(v)), str.encode, html.escape): print(write(sys.argv[1]))`
    const { stdout } = execaSync(PYTHON, ['-c', script, TOKEN])
    for (const masked of [maskFor({ TOKEN })(stdout), maskBytesFor({ TOKEN })(Buffer.from(stdout)).toString()])
      expect(masked).not.toMatch(/Zq81|xKp|Tail/)
  })

  test.each(['', 'u:', 'user:', 'my:'])('is masked in base64 after "%s"', (before) => {
    expect(maskFor({ KEY })(btoa(`${before}${KEY}`))).toMatch(/^.{0,8}\$KEY.{0,4}$/)
  })

  test('does not hide a token, or a longer word if it is short', () => {
    expect(maskFor({ A: 'task', B: '1' })('task [[task]] 1 10 call_1_1_0')).toBe('$A [[task]] $B 10 call_1_1_0')
  })
})

test.each([[[]], [['--json']]])("a target's output starts no workflow command %j", async (flags) => {
  const { stdout } = await cli(['check', '--exec', 'cat commands >&2', ...flags], {
    cwd: withFile('commands', '::error::one\n  ::stop-commands::two\nsee ##[error]three\n'),
  })
  expect(stdout).toMatch(/one[\s\S]*two[\s\S]*three/)
  expect(stdout).not.toMatch(/^\s*::|##\[/m)
})

function withFile(name, text) {
  const cwd = scratch()
  writeFileSync(join(cwd, name), text)
  return cwd
}

describe('output that cannot be written', () => {
  test.each([
    ['--out', '/proc/x/y'],
    ['--report', 'json=/proc/x/y'],
    ['--report', 'html=.'],
    ['--write-baseline', '/dev/null/x'],
  ])('%s %s is refused before the search', async (...flags) => {
    expect(await cli(['check', ...flags])).toMatchObject({
      exitCode: 3,
      stdout: '',
      stderr: expect.stringContaining('cannot write'),
    })
  })

  test('a report does not overwrite the log that it is about', async () => {
    const cwd = withFile('log', 'mine')
    expect((await cli(['judge', 'log', '--report', 'json=./log'], { cwd })).stderr).toContain('would be overwritten')
  })

  test('a report on a full disk still leaves the verdict', async () => {
    const { exitCode, stdout, stderr } = await cli(['replay', 'A', '--report', 'json=/dev/full'])
    expect([exitCode, stdout, stderr]).toEqual([3, expect.stringContaining('PASS'), expect.stringContaining('ENOSPC')])
  })

  test('a counterexample that cannot be saved is still told', async () => {
    const cwd = adapterWith('start(context) {', "start(context) { fs.writeFileSync(process.env.OUT, '')\n")
    writeFileSync(join(cwd, 'a.mts'), `import fs from 'node:fs'\n${readFileSync(join(cwd, 'a.mts'), 'utf8')}`)
    const flags = ['--out', 'out', '--env', 'OUT', '--rule', 'accepted-is-not-lost', '--shard', '5/1000']
    const { stdout } = await cli(['check', ...flags], { cwd, env: { OUT: join(cwd, 'out') } })
    expect(stdout).toMatch(/was accepted, and neither[\s\S]*cannot write[\s\S]*FAIL/)
  })

  test('a full standard output is exit 2', async () => {
    const { exitCode, stderr } = await cli(['replay', 'C', '--target', 'reference:split'], {
      stdout: openSync('/dev/full', 'w'),
    })
    expect([exitCode, stderr]).toEqual([2, expect.stringContaining('closed or full')])
  })

  test('a scratch folder that cannot be made is exit 2', async () => {
    const { exitCode, stdout } = await cli(['check', '--exec', AGENT], {
      env: { TMPDIR: join(withFile('f', ''), 'f'), TSX_DISABLE_CACHE: '1' },
    })
    expect([exitCode, stdout]).toEqual([2, expect.stringContaining('set TMPDIR')])
  })
})
