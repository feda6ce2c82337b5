import { existsSync, realpathSync, statSync } from 'node:fs'
import { resolve } from 'node:path'
import { tryFile, writeText } from '../engine/formats/output-files.ts'
import { UsageError } from '../model/errors.ts'
import type { Result } from '../model/result.ts'
import { asJson, type Format, render } from '../reports/index.ts'
import { terminalReport } from '../reports/terminal.ts'

export const EXIT: Readonly<Record<Result['verdict'] | 'usage', number>> = { pass: 0, fail: 1, incomplete: 2, usage: 3 }

export interface ReportFile {
  format: Format
  path: string
}

export interface OutputFlags {
  json?: boolean
  report?: ReportFile[]
}

export interface JudgingFlags extends OutputFlags {
  profile?: string
  rule?: string[]
}

export const printJson = (value: unknown): void => void process.stdout.write(asJson(value))

interface FileFlags extends OutputFlags {
  writeBaseline?: string
  history?: string
  baseline?: string
  receipts?: string
  target?: string
  scenario?: string[]
  rule?: string[]
}

/** Throws before any work is done if a file that the command is to write cannot be, or is one that it reads. */
export function tryOutputs(
  args: readonly string[],
  { report = [], writeBaseline, history, ...flags }: FileFlags,
): void {
  const real = (path: string): string => (existsSync(path) ? realpathSync(path) : resolve(path))
  const taken = new Set(
    [...args, ...(flags.scenario ?? []), ...(flags.rule ?? []), flags.baseline, flags.receipts, flags.target].flatMap(
      (path) => (path && existsSync(path) ? real(path) : []),
    ),
  )
  for (const path of [...report.map((file) => file.path), writeBaseline, history]) {
    if (path === undefined) continue
    tryFile(path)
    if (statSync(path, { throwIfNoEntry: false })?.isFile() === false) continue
    if (taken.has(real(path)))
      throw new UsageError(`${path} would be overwritten, and this command uses it. Choose another file.`)
    taken.add(real(path))
  }
}

/** Writes each report that can be written, and then reports the first that could not. */
export async function writeReports(
  results: readonly Result[],
  files: readonly ReportFile[],
  seconds?: number,
): Promise<void> {
  const timed = results.map((result) => ({ ...result, seconds: result.seconds ?? seconds }))
  const written = await Promise.allSettled(
    files.map(async ({ format, path }) => writeText(path, await render(format, format === 'junit' ? timed : results))),
  )
  for (const outcome of written) if (outcome.status === 'rejected') throw outcome.reason
}

export async function finish(result: Result, { json, report = [] }: OutputFlags): Promise<void> {
  process.exitCode = EXIT[result.verdict]
  if (json) printJson(result)
  else process.stdout.write(terminalReport(result, process.stdout.isTTY === true && process.stdout.hasColors()))
  await writeReports([result], report, process.uptime())
}
