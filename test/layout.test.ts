import { readdirSync, readFileSync } from 'node:fs'
import { dirname, join, relative } from 'node:path'
import { expect, test } from 'vitest'
import { ROOT } from './helpers.ts'

const sourcesIn = (folder) =>
  readdirSync(join(ROOT, folder), { recursive: true })
    .filter((name) => name.endsWith('.ts'))
    .map((name) => join(ROOT, folder, name))

const importsOf = (file) =>
  [...readFileSync(file, 'utf8').matchAll(/'(\.[\w./-]+\.ts)'/g)].map(([, path]) => join(dirname(file), path))

test.each([
  ['model', []],
  ['impl', ['model']],
  ['properties', ['model']],
  ['scenarios', ['model']],
  ['reports', ['model']],
  ['engine', ['model', 'scenarios', 'properties']],
])('%s imports nothing of ours but %j', (folder, allowed) => {
  const imported = sourcesIn(folder)
    .flatMap(importsOf)
    .map((path) => relative(ROOT, path).split('/')[0])
  expect([...new Set(imported)].filter((other) => ![folder, ...allowed].includes(other))).toEqual([])
})

test('the model, the runtime and the rules have no clock, chance or timer of their own', () => {
  const impure = ['model', 'impl', 'properties']
    .flatMap(sourcesIn)
    .filter((file) => /Date\.now|new Date|Math\.random|setTimeout|performance\./.test(readFileSync(file, 'utf8')))
  expect(impure).toEqual([])
})

test('no file of the engine imports itself, by any way round', () => {
  const imports = new Map(sourcesIn('engine').map((file) => [file, importsOf(file)]))
  for (let size = 0; size !== imports.size; ) {
    size = imports.size
    for (const [file, others] of imports) if (!others.some((other) => imports.has(other))) imports.delete(file)
  }
  expect([...imports.keys()]).toEqual([])
})
