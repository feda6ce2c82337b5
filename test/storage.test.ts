import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { portableName } from '../engine/storage/file-names.ts'
import { differences, EMPTY_TREE, emptyFile, withEntry, written } from '../engine/storage/file-tree.ts'
import { readFolder, writeFolder } from '../engine/storage/folders.ts'
import { inHex } from '../engine/storage/system-calls.ts'
import { Trace } from '../engine/storage/trace.ts'
import { Inbox } from '../engine/targets/inbox.ts'
import { PYTHON, scratch } from './helpers.ts'
import { traced } from './traced.ts'

const differing = (a, b) => [...differences(a, b, () => true)]

test('a trace rebuilds what any sequence of file operations leaves, and a snapshot restores it', () => {
  const path = fc.constantFrom('a', 'b "<é>, = )', 'd', 'd/a', 'e', 'e/a').map((name) => JSON.stringify(name))
  const data = fc.string({ unit: 'grapheme' }).map((text) => JSON.stringify(text))
  const fd = fc.nat(2).map((at) => `fds[${at}]`)
  const call = (name, ...args) => fc.tuple(...args).map((values) => `fs.${name}(${values.join()})`)
  const operation = fc.oneof(
    call('writeFileSync', path, data),
    call('appendFileSync', path, data),
    call('promises.appendFile', path, data),
    call('renameSync', path, path),
    call('copyFileSync', path, path),
    call('truncateSync', path, fc.nat(30)),
    call('mkdirSync', path),
    call('rmSync', path, fc.constant('{recursive:true}')),
    call('symlinkSync', fc.constant('"/nowhere/x"'), path),
    fc.tuple(fd, call('openSync', path, fc.constantFrom('"w"', '"a"', '"r+"', '"r"'))).map((sides) => sides.join('=')),
    call('writeSync', fd, data),
    call('writeSync', fd, data, fc.nat(40)),
    call(
      'writevSync',
      fd,
      fc.tuple(data, data).map((texts) => `[${texts.map((text) => `Buffer.from(${text})`)}]`),
    ),
    call('ftruncateSync', fd, fc.nat(30)),
  )
  fc.assert(
    fc.property(fc.array(operation, { minLength: 20, maxLength: 80 }), (operations) => {
      const steps = operations.map((each) => `try { await (${each}) } catch {}`).join('\n')
      const { rebuilt, real } = traced(process.execPath, '-e', `const fds = []; (async () => {${steps}})()`)
      expect(differing(rebuilt, real)).toEqual([])
      const copy = join(scratch(), 'copy')
      writeFolder(copy, rebuilt)
      expect(differing(readFolder(copy), real)).toEqual([])
    }),
    { seed: 11, numRuns: 30 },
  )
})

test.each([
  ['a shell', ['sh', '-c', 'echo 1 > a; (echo 2; echo 3) >> a; mkdir d; cd d; cp ../a b; mv b c; ln c e; cat c > f']],
  [
    'Python',
    [
      PYTHON,
      '-c',
      `import os, shutil
with open("a", "w") as f: f.write("0123456789")
with open("a", "r+") as f: f.read(); f.seek(3); f.write("x"); f.truncate(8)
os.mkdir("d"); os.chdir("d"); shutil.copy("../a", "b"); os.replace("b", "c")`,
    ],
  ],
])('it does so for %s too', (_name, command) => {
  const { changes, rebuilt, real } = traced(...command)
  expect(changes.length).toBeGreaterThan(6)
  expect(differing(rebuilt, real)).toEqual([])
})

test("a program's own journal is not taken for SQLite's", () => {
  const { changes } = traced('sh', '-c', 'echo 1 > log; echo 2 >> log-journal; echo 3 >> log-wal; echo 4 >> log')
  expect(changes.filter(({ change }) => change === 'write')).toHaveLength(4)
})

test.each(['header', 'page'])(
  "a commit to SQLite's log is one change, and whole, if a frame's %s is written first",
  (first) => {
    const script = `const fd = fs.openSync('db-wal', 'w')
    fs.writeSync(fd, Buffer.alloc(32, '377f0682', 'hex'))
    for (const [frame, endsCommit] of [0, 0, 1, 1].entries()) {
      const header = Buffer.alloc(24)
      header.writeUInt32BE(endsCommit, 4)
      const parts = [[header, 0], [Buffer.alloc(512, 1), 24]]
      for (const [data, at] of ${first === 'page' ? 'parts.reverse()' : 'parts'})
        fs.writeSync(fd, data, 0, data.length, 32 + frame * 536 + at)
    }`
    const { changes, real } = traced(process.execPath, '-e', script)
    const commits = changes.filter(({ change }) => change === 'commit')
    expect(commits).toHaveLength(2)
    expect(differing(commits[1].after, real)).toEqual([])
  },
)

test('a write that follows a read to the end is rebuilt there', () => {
  const script = `fs.writeFileSync('a', 'one'); const fd = fs.openSync('a', 'r+'); fs.readFileSync(fd); fs.writeSync(fd, 'two')`
  const { rebuilt, real } = traced(process.execPath, '-e', script)
  expect(differing(rebuilt, real)).toEqual([])
})

test('a call that a kill cuts off stays in flight, however strace ends its line', () => {
  const trace = new Trace(join(scratch(), 'trace'), '/')
  const write = (path) => `write(3<${inHex(path)}>, "\\x61", 1`
  const lines = [`1 ${write('/a')}) = ?`, `2 ${write('/b')} <unfinished ...>`, '2 +++ killed by SIGKILL +++']
  writeFileSync(trace.path, [...lines, `3 ${write('/done')}) = 1`, `4 ${write('/c')}`].join('\n'))
  expect([...trace.read(1000)].length).toBeGreaterThan(0)
  expect(trace.pathsInFlight.filter((path) => path.startsWith('/'))).toEqual(['/a', '/b', '/c'])
  trace.dispose()
})

test('files that are not read differ only if one is missing or empty', () => {
  const holding = (text) => withEntry(EMPTY_TREE, 'log', written(emptyFile(0o600), 0, Buffer.from(text)))
  const unread = (a, b) => [...differences(a, b, () => false)]
  expect(unread(holding('a'), holding('bc'))).toEqual([])
  expect([unread(holding('a'), holding('')), unread(holding(''), EMPTY_TREE)]).toEqual([['log'], ['log']])
  expect([differing(holding('a'), holding('b')), differing(holding('a'), holding('a'))]).toEqual([['log'], []])
})

test('a file has one name, whatever its date, id or temporary suffix', () => {
  const suffix = fc.stringMatching(/^[a-z0-9_]{8}$/)
  fc.assert(
    fc.property(
      fc.uuid(),
      fc.date({ min: new Date(0), max: new Date(4e12), noInvalidDate: true }),
      suffix,
      (id, date, end) => {
        const time = date.toISOString().replace(/[:.]/g, '-')
        expect(portableName(`data/main/rollout-${time}_${id}.jsonl`)).toBe('data/main/rollout-*.jsonl')
        expect(portableName(`tmp/tmp${end}`)).toBe('tmp/*')
      },
    ),
    { seed: 11 },
  )
})

test('a temporary name takes the whole of its UUID, even a group of only letters', () => {
  expect(portableName('data/latest.json.tmp_1b9d6bcd-bbfd-4b2d-9b5d-ab8dfbbd4bed')).toBe('data/latest.json.*')
})

test('the inbox keeps the order of the trace, however its lines, requests and reads are delayed', () => {
  const happened = fc.array(fc.constantFrom('line', 'request', 'change'))
  fc.assert(
    fc.property(happened, fc.infiniteStream(fc.constantFrom('line', 'request', 'trace')), (types, turns) => {
      const seen = []
      const inbox = new Inbox((at) => seen.push(at))
      const actions = types.map((type, change) => ({ pid: 1, type, change }))
      const left = { line: [], request: [] }
      let traced = 0
      // The trace is read before each drain, and holds at least all that has arrived.
      while (seen.length < actions.length) {
        const turn = turns.next().value
        const at = left[turn]?.shift()
        if (at !== undefined) inbox.arrive(turn, () => seen.push(at))
        else if (traced < actions.length) {
          left[types[traced]]?.push(traced)
          inbox.add([actions[traced++]])
        }
        inbox.add([])
        inbox.drain(false)
      }
      expect(seen).toEqual([...types.keys()])
    }),
    { seed: 11, numRuns: 300 },
  )
})
