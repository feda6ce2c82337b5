import { InvalidArgumentError } from 'commander'
import { FORMATS } from '../reports/index.ts'
import type { ReportFile } from './output.ts'

const MAX_INT = 2 ** 31 - 1
const UNIT_MS: Readonly<Record<string, number>> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 }

export const wholeNumber =
  (min: number, max: number = MAX_INT) =>
  (text: string): number => {
    if (!/^-?\d+$/.test(text) || Number(text) < min || Number(text) > max) {
      throw new InvalidArgumentError(`Give a whole number from ${min} to ${max}.`)
    }
    return Number(text)
  }

export function duration(text: string): number {
  const [, amount, unit = 's'] = /^(\d+(?:\.\d+)?)(ms|s|m|h)?$/.exec(text) ?? []
  const ms = Number(amount) * (UNIT_MS[unit] ?? 0)
  if (!(ms > 0 && ms <= MAX_INT)) throw new InvalidArgumentError('Give a time such as 90s or 5m.')
  return ms
}

export const paths = (text: string, earlier: string[] = []): string[] => [...earlier, text]

export const repeated = (text: string, earlier: string[] = []): string[] => [...earlier, ...text.split(',')]

export function shard(text: string): { index: number; count: number } {
  const [index = 0, count = 0] = /^(\d+)\/(\d+)$/.exec(text)?.slice(1).map(Number) ?? []
  if (index < 1 || index > count || count > 1000)
    throw new InvalidArgumentError('Give i/n, such as 2/4, with i from 1 to n, and n up to 1000.')
  return { index, count }
}

export function reportFiles(text: string, earlier: ReportFile[] = []): ReportFile[] {
  const [, name, path] = /^(\w+)=(.+)$/s.exec(text) ?? []
  const format = FORMATS.find((known) => known === name)
  if (!format || !path)
    throw new InvalidArgumentError(`Give FORMAT=FILE, where FORMAT is one of ${FORMATS.join(', ')}.`)
  if (earlier.some((other) => other.path === path))
    throw new InvalidArgumentError('Give each report a file of its own.')
  return [...earlier, { format, path }]
}
