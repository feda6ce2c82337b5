import { mkdtempSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type Database from 'better-sqlite3'
import { execa } from 'execa'
import { hostOf } from '../adapters/reference.ts'
import { runtimeFolder } from '../engine/targets/own-files.ts'
import { packagesFrom } from '../engine/targets/packages.ts'
import { reference } from '../impl/design.ts'
import { filesIn } from '../impl/stores/folder.ts'
import { JsonlMedium } from '../impl/stores/jsonl.ts'
import type { Medium } from '../impl/stores/log-store.ts'
import { MemoryMedium } from '../impl/stores/memory.ts'
import { SqliteMedium } from '../impl/stores/sqlite.ts'
import { Disk } from '../model/disk.ts'
import { GRANTS } from '../model/grants.ts'
import type { Result } from '../model/result.ts'
import { render } from '../reports/index.ts'
import { inputOf, recordsOf, SHAPES, textOf } from './histories.ts'
import { CLI, expectSame, type Measured, sideBySide, steerproof } from './measure.ts'

const { default: Sqlite } = await packagesFrom([runtimeFolder('langgraph')], []).load<{ default: typeof Database }>(
  'better-sqlite3',
)

type Work = () => unknown

/** The time for ten times the size, over the time for the size. */
async function growth(size: number, rounds: number, prepare: (size: number) => Work): Promise<Measured> {
  const [smallSeconds, largeSeconds] = await sideBySide(rounds, prepare(size), prepare(size * 10))
  return { ratio: largeSeconds / smallSeconds, size: size * 10, smallSeconds, largeSeconds }
}

async function worstOf<T>(cases: Record<string, T>, measure: (each: T) => Promise<Measured>): Promise<Measured> {
  const all: Record<string, Measured> = {}
  for (const [name, each] of Object.entries(cases)) all[name] = await measure(each)
  return { ratio: Math.max(...Object.values(all).map(({ ratio }) => ratio)), ...all }
}

const PRINT_PEAK = 'data:text/javascript,process.on("exit",()=>console.error(process.resourceUsage().maxRSS))'

export const judgeGrowth = (cwd: string): Promise<Measured> =>
  worstOf(SHAPES, async (shape) => {
    let peakMiB = 0
    const measured = await growth(100_000, 1, (events) => {
      const file = `${events}.jsonl`
      writeFileSync(join(cwd, file), textOf(shape, events))
      return async () => {
        const { stderr } = await execa(process.execPath, ['--import', PRINT_PEAK, CLI, 'judge', file], { cwd })
        peakMiB = Math.max(peakMiB, Number(stderr) / 1024)
      }
    })
    return { ...measured, peakMiB }
  })

export async function htmlGrowth(cwd: string): Promise<Measured> {
  const result: Result = JSON.parse(await steerproof(cwd, 'replay', 'C', '--target', 'reference:split', '--json'))
  const { story: told = [] } = result
  return growth(10_000, 9, (lines) => {
    const story = Array.from({ length: lines / told.length }, () => told).flat()
    return () => render('html', [{ ...result, story, charts: undefined }])
  })
}

const MEDIA: Record<string, (folder: string) => Medium> = {
  memory: () => new MemoryMedium(new Disk()),
  jsonLines: (folder) => new JsonlMedium(filesIn(folder)),
  sqlite: (folder) => new SqliteMedium(new Sqlite(join(folder, 'log'))),
}

export const recoveryGrowth = (cwd: string): Promise<Measured> =>
  worstOf(MEDIA, (mediumIn) =>
    growth(100_000, 5, (records) => {
      const medium = mediumIn(mkdtempSync(join(cwd, 'log-')))
      medium.atomically(() => {
        for (let turn = 0; turn < records / 4; turn++)
          medium.append('main', recordsOf(inputOf(turn, { kind: turn % 3 ? 'prompt' : 'steer' })))
      })
      let now = 0
      return () => {
        let folded = 0
        // Each host comes an hour after the last, whose lease is over by then.
        now += 3_600_000
        const host = hostOf(reference, medium, {
          now: () => now,
          tell(message) {
            if (message.type === 'log') folded = message.records.length
          },
          ask() {},
          took() {},
        })
        host.command({ type: 'open', session: 'main', grant: GRANTS.default })
        host.command({ type: 'recover', session: 'main' })
        expectSame('records', folded, records)
      }
    }),
  )
