import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { generatedDocs } from '../scripts/generated-docs.ts'
import { ROOT } from './helpers.ts'

test('the generated docs are not stale; if they are, run "npm run docs"', async () => {
  for (const [path, text] of await generatedDocs()) expect(readFileSync(path, 'utf8'), path).toBe(text)
})

test('each link in the docs leads to a file', () => {
  const pages = ['README.md', ...readdirSync(join(ROOT, 'docs')).map((name) => `docs/${name}`)].filter((name) =>
    name.endsWith('.md'),
  )
  const links = pages.flatMap((page) =>
    [...readFileSync(join(ROOT, page), 'utf8').matchAll(/\]\(([^)#]+)/g)].map(([, path]) =>
      join(ROOT, dirname(page), path),
    ),
  )
  expect(links.length).toBeGreaterThan(20)
  expect(links.filter((path) => !existsSync(path))).toEqual([])
})
