import { InvalidArgumentError } from 'commander'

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

export const repeated = (text: string, earlier: string[] = []): string[] => [...earlier, ...text.split(',')]
