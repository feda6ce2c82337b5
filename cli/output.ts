import type { Result } from '../model/result.ts'
import { terminalReport } from '../reports/terminal.ts'

export const EXIT: Readonly<Record<Result['verdict'] | 'usage', number>> = { pass: 0, fail: 1, incomplete: 2, usage: 3 }

export interface OutputFlags {
  json?: boolean
}

export const printJson = (value: unknown): void => void process.stdout.write(`${JSON.stringify(value, null, 2)}\n`)

export async function finish(result: Result, { json }: OutputFlags): Promise<void> {
  process.exitCode = EXIT[result.verdict]
  if (json) printJson(result)
  else process.stdout.write(terminalReport(result, process.stdout.isTTY === true && process.stdout.hasColors()))
}
