import { readFileSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { execa } from 'execa'
import type { Result } from '../model/result.ts'
import { CLI, type Measured, steerproof } from './measure.ts'

/** In millions of crash points. */
export async function oneMinute(cwd: string): Promise<Measured> {
  const { scenarios, crashPoints, recoveries }: Result = JSON.parse(
    await steerproof(cwd, 'check', '--time', '60s', '--json'),
  )
  return { ratio: crashPoints / 1e6, scenarios, crashPoints, recoveries }
}

const MINUTES = 10

/** The most memory in the last minute of a long check, over the most in the second, when it has warmed up. */
export async function memoryGrowth(cwd: string): Promise<Measured> {
  const check = execa(process.execPath, [CLI, 'check', '--time', `${MINUTES}m`, '--json'], { cwd })
  const startedAt = performance.now()
  const mibByMinute: number[] = []
  for (let minute = 0; minute < MINUTES; minute = Math.floor((performance.now() - startedAt) / 60_000)) {
    const kib = Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${check.pid}/status`, 'utf8'))?.[1])
    mibByMinute[minute] = Math.max(mibByMinute[minute] ?? 0, kib / 1024)
    await sleep(1000)
  }
  const { crashPoints, recoveries }: Result = JSON.parse((await check).stdout)
  return { ratio: Number(mibByMinute.at(-1)) / Number(mibByMinute[1]), mibByMinute, crashPoints, recoveries }
}
