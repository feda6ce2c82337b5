import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs'
import { tmpdir } from 'node:os'
import { basename, join } from 'node:path'
import { execa } from 'execa'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { linksIn, pagesIn } from '../docs-links.ts'
import { ROOT } from '../helpers.ts'

const base = mkdtempSync(join(tmpdir(), 'package-'))
afterAll(() => rmSync(base, { recursive: true, force: true }))

/** As in a user's shell: nothing of this test run's npm or vitest. */
const env = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^(npm_(package|lifecycle|config_local)|VITEST|TEST$|NODE_ENV)/.test(name),
  ),
)
const shell = (cwd, command, more = {}) =>
  execa('bash', ['-ec', command], { cwd, env: { ...env, ...more }, extendEnv: false, reject: false, all: true })

async function run(cwd, command, exitCode = 0, more = {}) {
  const done = await shell(cwd, command, more)
  expect(done.exitCode, `${command}\n${done.all}`).toBe(exitCode)
  return done.stdout
}

const SOURCES = {
  tarball: async () =>
    join(base, (await run(ROOT, `npm pack -s --ignore-scripts --pack-destination ${base}`)).split('\n').at(-1)),
  git: async () => `git+file://${ROOT}`,
}

describe.each(Object.entries(SOURCES))('installed from a %s', (name, source) => {
  const project = join(base, name)
  beforeAll(async () => {
    mkdirSync(project)
    await run(project, `npm init -y && npm install --save-dev ${await source()} vitest@4.1`)
  })

  test('check passes, and C shows the bug', async () => {
    await run(project, 'npx steerproof check --runs 50 --shard 1/20')
    expect(await run(project, 'npx steerproof replay C --target reference:split', 1)).toContain(
      'reply-1 was rejected, and ran',
    )
  })

  if (name !== 'tarball') return

  test('the vitest entry has a test for each rule', async () => {
    const suite =
      "import { conformance } from 'steerproof/vitest'\nconformance('reference:awaited', { runs: 0, regressions: 'empty' })"
    mkdirSync(join(project, 'empty'))
    writeFileSync(join(project, 'entry.test.ts'), suite)
    const report = JSON.parse(await run(project, 'npx vitest run entry.test.ts --reporter=json', 1))
    const failed = report.testResults[0].assertionResults.filter(({ status }) => status === 'failed')
    expect(failed.map(({ title }) => title)).toEqual(['no-undecided-rejection', 'crash-keeps-rejection'])
    expect(report.testResults[0].message).toBe('')
    expect(report.numTotalTests).toBe(34)
  })

  test('publint has nothing to say, and an adapter type-checks against the package', async () => {
    expect(
      await run(
        ROOT,
        `npx publint --strict ${join(
          base,
          readdirSync(base).find((file) => file.endsWith('.tgz')),
        )}`,
      ),
    ).toContain('All good')
    await run(project, 'npx steerproof init typed.mts && npx steerproof init --template http server.mts')
    const types = `--types node --typeRoots ${ROOT}/node_modules/@types`
    await run(
      project,
      `${ROOT}/node_modules/.bin/tsc --noEmit --strict --skipLibCheck --module nodenext ${types} typed.mts server.mts`,
    )
  })

  test('actionlint accepts the sample workflow, and the action checks and merges', async () => {
    cpSync(
      join(project, 'node_modules/steerproof/examples/workflow.yml'),
      join(project, '.github/workflows/steerproof.yml'),
    )
    await run(project, 'git init -q && actionlint')
    const script = readFileSync(join(project, 'node_modules/steerproof/action.yml'), 'utf8').split('run: |\n')[1]
    const inputs = { TARGET: 'reference', SHARD: '', MERGE: '', ARGS: '', GITHUB_STEP_SUMMARY: 'summary' }
    for (const shard of [1, 2])
      await run(project, script, 0, { ...inputs, SHARD: `${shard}/2`, ARGS: '--runs 0', OUT: `shards/${shard}` })
    await run(project, script, 0, { ...inputs, MERGE: 'shards', OUT: 'merged' })
    await run(project, script, 3, { ...inputs, TARGET: '', OUT: 'none' })
    const ARGS = '--runs 0\n--rule\n  crash-keeps-rejection\n'
    await run(project, script, 1, { ...inputs, TARGET: 'reference:awaited', ARGS, OUT: 'lines' })
    expect(JSON.parse(readFileSync(join(project, 'lines/result.json'), 'utf8')).rules).toHaveLength(1)
    expect(readFileSync(join(project, 'summary'), 'utf8').match(/\*\*PASS\*\*/g)).toHaveLength(3)
  })

  test('no link in the package is dead', () => {
    expect(linksIn(join(project, 'node_modules/steerproof')).filter(({ isDead }) => isDead)).toEqual([])
  })

  const blocksOf = (page) => [...readFileSync(join(ROOT, page), 'utf8').matchAll(/^```(.+)\n([\s\S]*?)^```/gm)]
  const withAnyDigits = (text) => text.replace(/\b[\da-f]{8}\b|\d+/g, '0')

  test.each(pagesIn(ROOT).filter((page) => blocksOf(page).length > 0))(
    'each example in %s does what it says',
    async (page) => {
      const cwd = join(project, basename(page))
      mkdirSync(cwd)
      symlinkSync(join(project, 'node_modules'), join(cwd, 'node_modules'))
      let output = ''
      for (const [, info, text] of blocksOf(page)) {
        const file = /file=(\S+)/.exec(info)?.[1]
        const lines = text.split('\n').filter((line) => line && line !== '…')
        if (file) writeFileSync(join(cwd, file), text)
        else if (info === 'text')
          for (const line of output ? lines : []) expect(withAnyDigits(output)).toContain(withAnyDigits(line))
        else {
          expect(info).toBe('sh')
          // The two that set up and run these very tests are run by .ci/run itself.
          for (const line of lines.filter((each) => !/^npm (ci|test)$/.test(each)))
            output = await run(line.startsWith('npm ') ? ROOT : cwd, line, Number(/# exit (\d)/.exec(line)?.[1] ?? 0))
        }
      }
    },
  )

  test("the tutorial's bug, exported, fails in a clean folder and passes with the fix", async () => {
    const [tutorial, elsewhere] = [join(project, 'tutorial.md'), join(base, 'sent upstream')]
    const exporting = 'npx steerproof export regressions/rejected-prompt.json --target steerproof.adapter.mts --to sent'
    await run(tutorial, exporting, 2)
    await run(tutorial, `patch -R agent.mts fix.patch && ${exporting}`)
    renameSync(join(tutorial, 'sent'), elsewhere)
    expect(await run(elsewhere, 'sh reproduce.sh', 1)).toContain('early was rejected, and ran')
    await run(elsewhere, `patch project/tutorial.md/agent.mts ${join(tutorial, 'fix.patch')} && sh reproduce.sh`)
  })
})
