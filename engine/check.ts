import { setImmediate as nextTick } from 'node:timers/promises'
import type { Target } from '../model/contract.ts'
import { TargetError } from '../model/errors.ts'
import type { Counterexample, Result } from '../model/result.ts'
import { type ClaimOptions, docketFor } from './claims.ts'
import { type Invocation, invocationFor } from './command-line.ts'
import { counterexampleOf } from './counterexample.ts'
import { shrink, witnessIn } from './shrink.ts'
import { Theatre } from './stage.ts'
import { sweep } from './sweep.ts'
import { count, emptyTally, type Tally } from './tally.ts'
import { Units } from './units.ts'
import { observable, resultOf } from './verdict.ts'

export interface CheckOptions extends ClaimOptions {
  seed?: number | undefined
  /** How many scenarios to draw, after the paths through the charts. */
  runs?: number | undefined
  /** Search for this long. */
  timeMs?: number | undefined
  /** Where counterexamples go. */
  out?: string | undefined
  invocation?: Invocation | undefined
  signal?: AbortSignal | undefined
  onProgress?: ((tally: Readonly<Tally>) => void) | undefined
}

export const DEFAULT_RUNS = 300

export async function check(target: Target, options: CheckOptions = {}): Promise<Result> {
  const { seed = 1, timeMs, out = '.steerproof', invocation = invocationFor(target.id), signal } = options
  const docket = docketFor(target.claims, options)
  const rules = observable(docket, target)
  const theatre = new Theatre(target)
  const units = new Units(target.traits, seed)
  const end = units.paths.length + (options.runs ?? (timeMs ? Number.POSITIVE_INFINITY : DEFAULT_RUNS))
  const deadline = performance.now() + (timeMs ?? Number.POSITIVE_INFINITY)
  const tally = emptyTally()
  const counterexamples = new Map<string, Counterexample>()
  try {
    for (let unit = 0; unit < end && performance.now() < deadline && !signal?.aborted; unit++) {
      const { scenario, faults } = units.get(unit)
      await sweep(
        await theatre.stage(scenario),
        { faults },
        (world, branch) => void count(tally, rules, unit, world, branch),
      )
      options.onProgress?.(tally)
      await nextTick()
    }
  } catch (error) {
    if (!(error instanceof TargetError)) throw error
    tally.problems.push(error.message)
  }
  tally.transitions = [...new Set([...theatre.coverage].flat())]
  if (signal?.aborted) tally.problems.push('the run was interrupted')
  for (const rule of rules) {
    const first = tally.rules[rule.id]?.first
    const start = first && witnessIn(await theatre.play(first.scenario), rule)
    if (!first || !start) continue
    const witness = await shrink(theatre, rule, start, () => signal?.aborted === true)
    first.message = witness.finding.message
    counterexamples.set(rule.id, await counterexampleOf(rule.id, witness, out, invocation))
  }
  return { ...resultOf('check', target, docket, tally, counterexamples), seed }
}
