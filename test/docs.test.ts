import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { generatedDocs } from '../scripts/generated-docs.ts'
import { linksIn } from './docs-links.ts'
import { ROOT } from './helpers.ts'

test('the generated docs are not stale; if they are, run "npm run docs"', async () => {
  for (const [path, text] of await generatedDocs()) expect(readFileSync(path, 'utf8'), path).toBe(text)
})

test('each link in the docs leads to a file and a heading', () => {
  const links = linksIn(ROOT)
  expect(links.length).toBeGreaterThan(20)
  expect(links.filter(({ isDead }) => isDead)).toEqual([])
})
