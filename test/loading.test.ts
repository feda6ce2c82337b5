import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { packagesFrom } from '../engine/targets/packages.ts'
import { cli, cliJson, ROOT, scratch } from './helpers.ts'

const TEMPLATE = readFileSync(join(ROOT, 'examples/adapter.mts'), 'utf8')

function project(files) {
  const cwd = scratch()
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, name)), { recursive: true })
    writeFileSync(join(cwd, name), typeof content === 'string' ? content : JSON.stringify(content))
  }
  return cwd
}

const FEATURES = `import { named } from './legacy.cjs'
import { aliased } from '@lib/aliased'
class Base { size = 1 }
class Derived extends Base { size!: number }
const seen: string[] = []
const log = (_target: unknown, key: unknown) => void seen.push(typeof key)
class Decorated { @log method() {} }
export const facts = [new Derived().size, seen[0], named, aliased, typeof Decorated].join()`

test.each([
  ['a.mts', 'module', { useDefineForClassFields: false, experimentalDecorators: true }, '1,string,cjs,alias,function'],
  ['a.ts', 'commonjs', { target: 'es2022' }, ',object,cjs,alias,function'],
])("%s in a %s package loads under the user's tsconfig", async (name, type, options, facts) => {
  const cwd = project({
    'package.json': { type },
    'tsconfig.json': { compilerOptions: { ...options, baseUrl: '.', paths: { '@lib/*': ['lib/*'] } } },
    'lib/aliased.ts': "export const aliased: string = 'alias'",
    'legacy.cjs': "exports.named = 'cjs'",
    'features.ts': FEATURES,
    [name]: `import { facts } from './features.js'\n${TEMPLATE.replace("'0.0.0'", 'facts')}`,
  })
  expect((await cliJson(['replay', 'A', '--target', name], { cwd })).result.runtime.version).toBe(facts)
})

test('an adapter has import.meta.resolve, and a scratch TMPDIR', async () => {
  const facts = "[import.meta.resolve('./a.mts') === import.meta.url, process.env.TMPDIR.endsWith('/tmp')].join()"
  const cwd = project({ 'a.mts': TEMPLATE.replace("'0.0.0'", facts) })
  expect((await cliJson(['replay', 'A', '--target', 'a.mts'], { cwd })).result.runtime.version).toBe('true,true')
})

test.each(['start(context) {', 'open(session, grant) {', 'text, fields }) {'])(
  'an error after "%s" has its file and line',
  async (place) => {
    const cwd = project({
      'runtime.mts': "interface Unused {}\n\nexport function fail(): never {\n  throw new Error('no licence')\n}",
      'a.mts': `import { fail } from './runtime.mts'\n${TEMPLATE.replace(place, `${place} fail()\n`)}`,
    })
    expect((await cli(['doctor'], { cwd })).stdout).toMatch(
      /no licence[\s\S]*at fail .*runtime\.mts:4:9[\s\S]*a\.mts:\d+/,
    )
  },
)

function projectWith(name, manifest) {
  const folder = join(scratch(), 'node_modules', name)
  mkdirSync(folder, { recursive: true })
  writeFileSync(join(folder, 'package.json'), JSON.stringify({ version: '1.0.0', ...manifest }))
  writeFileSync(join(folder, 'index.js'), 'newSyntax!')
  return packagesFrom([folder], [])
}

test("a user of pi's old package is told how to upgrade", () => {
  const packages = projectWith('@mariozechner/pi-coding-agent')
  expect(() => packages.find('@earendil-works/pi-coding-agent')).toThrow('npm uninstall @mariozechner/pi-coding-agent')
})

test('a package that does not load names the Node that it needs, if this is not one', async () => {
  await expect(projectWith('new', { engines: { node: '>=99' } }).load('new')).rejects.toThrow('needs Node >=99')
  await expect(projectWith('bad', { engines: { node: '>=20' } }).load('bad')).rejects.not.toThrow('needs Node')
})
