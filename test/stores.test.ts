import { describe, expect, test } from 'vitest'
import { filesIn } from '../impl/stores/folder.ts'
import { filesOn, JsonlMedium } from '../impl/stores/jsonl.ts'
import { MemoryMedium } from '../impl/stores/memory.ts'
import { Disk } from '../model/disk.ts'
import { scratch } from './helpers.ts'
import { record, testStore } from './store-contract.ts'

describe('the store in memory', () =>
  testStore(
    (disk = new Disk()) =>
      () =>
        new MemoryMedium(disk),
  ))
describe('the store on JSON lines', () =>
  testStore(
    (folder = scratch()) =>
      () =>
        new JsonlMedium(filesIn(folder)),
  ))

test('a torn append leaves half of a line', () => {
  const files = filesOn(new Disk())
  new JsonlMedium(files).tear('s', [record('a')])
  expect(files.read('s.jsonl')).toMatch(/^{"records":[^}]+$/)
})
