import fc from 'fast-check'
import { expect, test } from 'vitest'
import { contentOf, differences, EMPTY_TREE, emptyFile, treeOf, written } from '../engine/storage/file-tree.ts'
import { SyncedFiles } from '../engine/storage/power-loss.ts'
import { POWER_LOSSES } from '../model/faults.ts'
import { traced } from './traced.ts'

const PRELUDE = `const sync = (path) => fs.fsyncSync(fs.openSync(path))
  const put = (path, text) => fs.writeFileSync(path, text)
  fs.mkdirSync('d'); fs.mkdirSync('e'); put('d/a', 'old!'); sync('d/a'); sync('e')`

function after(script) {
  const { synced, real } = traced(process.execPath, '-e', `${PRELUDE}\n${script}`)
  synced.follow(synced.operations.length)
  return { synced, real }
}

const textsIn = (entries) =>
  [...entries]
    .filter(([, { kind }]) => kind === 'file')
    .map(([path, file]) => `${path}=${contentOf(file)}`)
    .sort()
    .join(' ')

const REPLACE = (before, then) => `put('d/t', 'next'); ${before}; fs.renameSync('d/t', 'd/a'); ${then}`

test.each([
  ['an append', `fs.appendFileSync('d/a', '1234')`, ['d/a=old!', 'd/a=old!', 'd/a=old!12'], ['file-sync']],
  ['a synced append', `fs.appendFileSync('d/a', '12'); fs.fdatasyncSync(fs.openSync('d/a'))`, ['d/a=old!12'], []],
  ['an append with O_SYNC', `fs.appendFileSync('d/a', '12', { flag: 'as' })`, ['d/a=old!12'], []],
  ['a rewrite in place', `put('d/a', 'next')`, ['d/a=old!', 'd/a=old!', 'd/a=ne'], ['file-sync']],
  ['a new file', `put('d/b', 'next')`, ['d/a=old!', 'd/a=old! d/b=', 'd/a=old! d/b=ne'], ['file-sync']],
  [
    'a new file, synced, in a new folder',
    `fs.mkdirSync('d/f'); put('d/f/b', 'x'); sync('d/f/b')`,
    ['d/a=old! d/f/b=x'],
    [],
  ],
  ['a rename with both syncs', REPLACE(`sync('d/t')`, `sync('d')`), ['d/a=next'], []],
  [
    'one with no sync of the folder',
    REPLACE(`sync('d/t')`, ''),
    ['d/a=old! d/t=next', 'd/a=next', 'd/a=next'],
    ['folder-sync'],
  ],
  ['one with no sync of the file', REPLACE('', `sync('d')`), ['d/a=', 'd/a=', 'd/a=ne'], ['file-sync']],
  ['one with neither', REPLACE('', ''), ['d/a=old!', 'd/a=', 'd/a=ne'], ['file-sync', 'folder-sync']],
  ['a move, with either folder synced', `fs.renameSync('d/a', 'e/a'); sync('d')`, ['e/a=old!'], []],
  ['a removal', `fs.rmSync('d/a')`, ['d/a=old!', '', ''], ['folder-sync']],
  ['a hard link', `fs.linkSync('d/a', 'd/b'); sync('d')`, ['d/a=old! d/b=old!'], []],
  ["an adapter's note", `put('note', 'kept')`, ['d/a=old! note=kept'], []],
])('a power loss after %s', (_what, script, images, missing) => {
  const { synced } = after(script)
  expect(POWER_LOSSES.map((loss) => textsIn(synced.after(loss)))).toEqual(
    POWER_LOSSES.map((_, at) => images[at] ?? images[0]),
  )
  expect(synced.missingSyncs('power-loss', synced.after('power-loss')).map(({ lacks }) => lacks)).toEqual(missing)
})

test('a sync does not cover what is written while it runs, and counts only once it has returned', () => {
  const synced = new SyncedFiles(treeOf([['d', { kind: 'folder', mode: 0o777 }]]))
  const first = written(emptyFile(0o600), 0, Buffer.from('1'))
  synced.operations.push(
    { type: 'put', path: 'd/a', entry: first },
    { type: 'sync-begins', path: 'd/a', thread: 1 },
    { type: 'put', path: 'd/a', entry: written(first, 1, Buffer.from('2')) },
    { type: 'sync-returns', thread: 1 },
  )
  const images = [3, 4].map((upTo) => {
    synced.follow(upTo)
    return textsIn(synced.after('power-loss'))
  })
  expect(images).toEqual(['', 'd/a=1'])
  expect(new SyncedFiles(EMPTY_TREE).after('power-loss').size).toBe(0)
})

test('once all is synced, no kind of power loss takes anything, whatever came before', () => {
  const path = fc.constantFrom('d/a', 'd/b', 'd/f', 'd/f/a', 'e/a', 'e/f').map((name) => JSON.stringify(name))
  const call = (name, ...args) => fc.tuple(...args).map((values) => `try { ${name}(${values.join()}) } catch {}`)
  const operation = fc.oneof(
    call(
      'put',
      path,
      fc.nat().map((text) => `"${text}"`),
    ),
    call('fs.appendFileSync', path, fc.constant('"more"')),
    call('fs.renameSync', path, path),
    call('fs.mkdirSync', path),
    call('fs.rmSync', path, fc.constant('{ recursive: true }')),
    call('sync', fc.oneof(path, fc.constantFrom('"d"', '"e"'))),
  )
  fc.assert(
    fc.property(fc.array(operation, { minLength: 20, maxLength: 60 }), (operations) => {
      const { synced, real } = after(`${operations.join('\n')}\nfs.readdirSync('.', { recursive: true }).forEach(sync)`)
      for (const loss of POWER_LOSSES)
        expect([...differences(treeOf(synced.after(loss)), real, () => true)]).toEqual([])
    }),
    { seed: 15, numRuns: 15 },
  )
})
