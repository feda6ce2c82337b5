import { readdirSync, readFileSync } from 'node:fs'
import { dirname, join, relative } from 'node:path'
import { expect, test } from 'vitest'
import { ROOT } from './helpers.ts'

const sourcesIn = (folder) =>
  readdirSync(join(ROOT, folder), { recursive: true })
    .filter((name) => name.endsWith('.ts'))
    .map((name) => join(ROOT, folder, name))

test.each([
  ['model', []],
  ['impl', ['model']],
  ['properties', ['model']],
  ['scenarios', ['model']],
  ['reports', ['model']],
  ['engine', ['model', 'scenarios', 'properties']],
])('%s imports nothing of ours but %j', (folder, allowed) => {
  const imported = sourcesIn(folder).flatMap((file) =>
    [...readFileSync(file, 'utf8').matchAll(/'(\.[\w./-]+\.ts)'/g)].map(
      ([, path]) => relative(ROOT, join(dirname(file), path)).split('/')[0],
    ),
  )
  expect([...new Set(imported)].filter((other) => ![folder, ...allowed].includes(other))).toEqual([])
})

test('the model, the runtime and the rules have no clock, chance or timer of their own', () => {
  const impure = ['model', 'impl', 'properties']
    .flatMap(sourcesIn)
    .filter((file) => /Date\.now|new Date|Math\.random|setTimeout|performance\./.test(readFileSync(file, 'utf8')))
  expect(impure).toEqual([])
})
