import { expect, test } from 'vitest'
import { replay } from '../../engine/commands/replay.ts'
import { loadScenario } from '../../engine/formats/scenario-files.ts'
import { checkOne, planted, send, statuses, target } from '../helpers.ts'

const RULE = 'survives-power-loss'

test.each([
  ['SQLite in WAL mode at FULL', () => target('reference:sqlite')],
  ['JSON lines', () => target('reference:jsonl')],
  ['write, sync, rename, sync the folder', () => planted('syncs-both')],
])('%s survives a power loss', async (_what, load) => {
  const result = await checkOne(await load(), 'early', { rules: [RULE] })
  expect(result).toMatchObject({ verdict: 'pass', rules: [{ status: 'held' }], landed: { 'power-loss receipt': 2 } })
  expect(result.notChecked.join()).not.toContain('power loss')
})

test.each([
  ['SQLite at NORMAL', () => target('reference:sqlite:normal'), 'no-file-sync', 'data/log.sqlite-wal was not synced'],
  [
    'a rename with no sync of the folder',
    () => planted('syncs-file'),
    'no-folder-sync',
    'the folder data was not synced',
  ],
  [
    'a rename with no sync of the file',
    () => planted('syncs-folder'),
    'no-file-sync',
    'data/main.inbox was not synced',
  ],
  [
    'a rename that comes before its sync',
    () => planted('syncs-too-late'),
    'no-file-sync',
    'data/main.json was not synced',
  ],
])('%s does not, and keeps its other verdicts', async (_what, load, cause, words) => {
  const runtime = await load()
  const result = await checkOne(runtime, 'early', { profile: 'power-loss' })
  const { findings } = result.rules.find(({ id }) => id === RULE)
  expect(result.rules.filter(({ status }) => status === 'broken').map(({ id }) => id)).not.toContain(
    'receipt-is-durable',
  )
  expect(result).toMatchObject({ verdict: 'fail', problems: [] })
  expect(findings[0]).toMatchObject({ cause, after: ['power-loss'], message: expect.stringContaining(words) })
  expect(statuses(await replay(runtime, await loadScenario(findings[0].counterexample.file)))[RULE]).toBe('broken')
})

test('a sync that the receipt does not wait for comes too late, however fast the disk is', async () => {
  const steps = [send('a', 'prompt'), send('b', 'steer', { at: 'model' })]
  const scenario = { steps, faults: [{ fault: 'power-loss', at: 'receipt', input: 'b' }] }
  expect(statuses(await replay(await planted('syncs-unawaited'), scenario))[RULE]).toBe('broken')
})
