import { cpSync, mkdtempSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { execa } from 'execa'
import { packageRoot } from '../engine/targets/own-files.ts'
import { expectSame, type Measured, sideBySide, steerproof, timed } from './measure.ts'

export async function replayVsNode(cwd: string): Promise<Measured> {
  const [nodeSeconds, replaySeconds] = await sideBySide(
    21,
    () => execa(process.execPath, ['-e', '0']),
    () => steerproof(cwd, 'replay', 'C'),
  )
  return { ratio: replaySeconds / nodeSeconds, nodeSeconds, replaySeconds }
}

/** A project with a copy of the built package. vitest would compile a linked one as if it were the project's source. */
function projectIn(cwd: string): string {
  const project = mkdtempSync(join(cwd, 'project-'))
  const installed = join(project, 'node_modules/steerproof')
  for (const name of ['package.json', 'dist'])
    cpSync(join(packageRoot, name), join(installed, name), { recursive: true })
  symlinkSync(join(packageRoot, 'node_modules'), join(installed, 'node_modules'))
  return project
}

/** Each script makes the same check, and leaves its count of crash points in a file. */
const SCRIPT = (call: string, runs: number): string => `import { writeFileSync } from 'node:fs'
  const options = { runs: ${runs}, seed: 4, onProgress: ({ crashPoints }) => writeFileSync('points', String(crashPoints)) }
  ${call}`
const API = "import { check, loadTarget } from 'steerproof'\nawait check(await loadTarget('reference'), options)"
const VITEST = "import { conformance } from 'steerproof/vitest'\nconformance('reference', options)"

/** The slower of the API and the vitest entry against the command, on a short and a long check. */
export async function librariesVsCli(cwd: string): Promise<Measured> {
  const project = projectIn(cwd)
  const vitest = [join(packageRoot, 'node_modules/vitest/vitest.mjs'), 'run']
  async function compare(runs: number): Promise<Measured> {
    const [cliSeconds, printed] = await timed(() =>
      steerproof(project, 'check', '--runs', String(runs), '--seed', '4', '--json'),
    )
    const { crashPoints } = JSON.parse(printed)
    async function secondsOf(file: string, call: string, args: string[]): Promise<number> {
      writeFileSync(join(project, 'points'), '')
      writeFileSync(join(project, file), SCRIPT(call, runs))
      const [seconds] = await timed(() => execa(process.execPath, [...args, file], { cwd: project }))
      expectSame('crash points', Number(readFileSync(join(project, 'points'), 'utf8')), crashPoints)
      return seconds
    }
    const [apiSeconds, vitestSeconds] = [
      await secondsOf('api.mjs', API, []),
      await secondsOf('entry.test.mjs', VITEST, vitest),
    ]
    return {
      ratio: Math.max(apiSeconds, vitestSeconds) / cliSeconds,
      crashPoints,
      cliSeconds,
      apiSeconds,
      vitestSeconds,
    }
  }
  const [short, long] = [await compare(50), await compare(2000)]
  return { ratio: Math.max(short.ratio, long.ratio), short, long }
}
