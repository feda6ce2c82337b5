import { fileURLToPath } from 'node:url'
import { execa } from 'execa'

export interface Measured {
  ratio: number
  [figure: string]: number | object
}

export const CLI: string = fileURLToPath(new URL('../dist/cli/main.js', import.meta.url))

export async function timed<T>(work: () => T | Promise<T>): Promise<[seconds: number, value: T]> {
  const start = performance.now()
  const value = await work()
  return [(performance.now() - start) / 1000, value]
}

export const median = (values: readonly number[]): number =>
  values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] ?? Number.NaN

export async function medianSeconds(times: number, work: () => unknown): Promise<number> {
  const seconds: number[] = []
  for (let run = 0; run < times; run++) seconds.push((await timed(work))[0])
  return median(seconds)
}

/** The median seconds of each. The two take turns, so that both meet the same machine. */
export async function sideBySide(rounds: number, a: () => unknown, b: () => unknown): Promise<[number, number]> {
  const seconds: [number, number][] = []
  for (let round = 0; round < rounds; round++) seconds.push([(await timed(a))[0], (await timed(b))[0]])
  return [median(seconds.map(([first]) => first)), median(seconds.map(([, second]) => second))]
}

/** The built command, as a user has it. */
export async function steerproof(cwd: string, ...args: string[]): Promise<string> {
  const { stdout, stderr, exitCode } = await execa(process.execPath, [CLI, ...args], { cwd, reject: false })
  if (exitCode !== 0 && exitCode !== 1)
    throw new Error(`steerproof ${args.join(' ')} gave exit ${exitCode}: ${stderr || stdout}`)
  return stdout
}

/** A ratio means nothing unless both sides did the same work. */
export function expectSame(what: string, a: unknown, b: unknown): void {
  if (JSON.stringify(a) !== JSON.stringify(b))
    throw new Error(`the two sides differ in ${what}: ${JSON.stringify(a)} and ${JSON.stringify(b)}`)
}
