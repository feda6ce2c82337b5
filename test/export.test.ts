import { appendFileSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { execa } from 'execa'
import { expect, test } from 'vitest'
import { cli, ROOT, scratch, send } from './helpers.ts'

const RULE = `import { broken, defineRule } from 'steerproof'
import { z } from 'zod'
export default defineRule({ id: 'silent', says: z.string().parse(''), needs: [], judge: () => broken({ cause: 'x' }, 'it spoke', 0) })`

async function project(template) {
  const cwd = scratch()
  await cli(['init', '--template', template], { cwd })
  symlinkSync(join(ROOT, 'node_modules'), join(cwd, 'node_modules'))
  writeFileSync(join(cwd, 'rule.mts'), RULE)
  writeFileSync(join(cwd, 's.json'), JSON.stringify({ version: 1, steps: [send('a', 'prompt')] }))
  for (const name of ['.env', 'helper.py', 'unused.py']) writeFileSync(join(cwd, name), '')
  return cwd
}

test.each([
  ['http', ['example-server.mjs', 'rule.mts', 'steerproof.adapter.mts']],
  ['python', ['helper.py', 'rule.mts', 'steerproof.adapter.py']],
])(
  'an export of the %s template has the files that it needs, no others, and pinned packages',
  async (template, files) => {
    const cwd = await project(template)
    if (template === 'python') appendFileSync(join(cwd, 'steerproof.adapter.py'), 'import helper\n')
    expect((await cli(['export', 's.json', '--rule', 'rule.mts', '--to', 'out'], { cwd })).exitCode).toBe(0)
    expect(readdirSync(join(cwd, 'out/project'))).toEqual(files)
    expect(JSON.parse(readFileSync(join(cwd, 'out/package.json'), 'utf8')).dependencies.zod).toMatch(/^4\.\d+\.\d+$/)
  },
)

test('nothing is exported if no rule breaks, or over other files', async () => {
  const cwd = scratch()
  expect([(await cli(['export', 'C', '--to', 'out'], { cwd })).exitCode, readdirSync(cwd)]).toEqual([2, []])
  writeFileSync(join(cwd, 'mine'), '')
  expect((await cli(['export', 'C', '--target', 'reference:split', '--to', '.'], { cwd })).exitCode).toBe(3)
})

test('an export from a checkout has a build of its own', async () => {
  const out = join(scratch(), 'out')
  const args = ['export', 'C', '--target', 'reference:split', '--to', out]
  await execa('npm', ['run', '-s', 'steerproof', '--', ...args], { cwd: ROOT })
  expect(readdirSync(join(out, 'steerproof/dist/cli'))).toEqual(['main.js'])
})
