import type { Provable, Target } from '../../model/contract.ts'
import { UsageError } from '../../model/errors.ts'
import type { Counterexample, Result } from '../../model/result.ts'
import type { Rule } from '../../properties/support/rule.ts'
import { type ClaimOptions, resolveClaims } from '../results/claims.ts'
import { type Invocation, invocationFor } from '../results/command-line.ts'
import { counterexampleOf } from '../results/counterexample.ts'
import { emptyStats } from '../results/stats.ts'
import { resultOf } from '../results/verdict.ts'
import { witnessIn } from '../search/shrink.ts'
import { Executor } from '../simulation/executor.ts'
import { AdmissionSpace } from './admission.ts'
import { CONVERGES, explore } from './explore.ts'
import type { Space } from './space.ts'
import { WorkItemSpace } from './work-item.ts'

export interface ProveOptions extends ClaimOptions {
  inputs?: number | undefined
  memoryMiB?: number | undefined
  /** False: do not merge states that differ only in the names of their inputs. */
  symmetry?: boolean | undefined
  out?: string | undefined
  invocation?: Invocation | undefined
  signal?: AbortSignal | undefined
  onProgress?: ((model: string, states: number) => void) | undefined
}

export const DEFAULT_INPUTS = 3
export const DEFAULT_MEMORY_MIB = 2048

function spacesFor(
  { charts, runner }: Provable,
  rules: readonly Rule[],
  { inputs = DEFAULT_INPUTS, symmetry }: ProveOptions,
): Space[] {
  const converges = rules.some(({ id }) => id === CONVERGES)
  const isAdmission = converges || rules.some(({ check }) => check)
  const isItem = (converges || rules.some(({ checkItem }) => checkItem)) && runner
  return [
    ...(isAdmission ? [new AdmissionSpace(charts, inputs, rules, symmetry)] : []),
    ...(isItem ? [new WorkItemSpace(runner, inputs, rules)] : []),
  ]
}

export async function prove(target: Target, options: ProveOptions = {}): Promise<Result> {
  const { out = '.steerproof', invocation = invocationFor(target.id), memoryMiB = DEFAULT_MEMORY_MIB, signal } = options
  if (!target.provable) {
    throw new UsageError(
      `"prove" searches the charts, and "${target.id}" is more than its charts say. Run "check" on it.`,
    )
  }
  const wanted = resolveClaims(target.claims, options)
  const rules = wanted.rules.filter(({ id, check, checkItem }) => check || checkItem || id === CONVERGES)
  const outside = options.rules?.find((id) => !rules.some((rule) => rule.id === id))
  if (outside) throw new UsageError(`"prove" does not cover ${outside}. Run "check --rule ${outside}".`)
  const stats = emptyStats()
  const counterexamples = new Map<string, Counterexample>()
  const models: NonNullable<Result['models']> = []
  for (const space of spacesFor(target.provable, rules, options)) {
    const { name, bounds } = space
    const onProgress = (states: number): void => options.onProgress?.(name, states)
    const { states, moves, reached, traces, stopped } = await explore(space, {
      maxBytes: memoryMiB * 2 ** 20,
      signal,
      onProgress,
    })
    models.push({ name, states, moves, bounds })
    for (const rule of rules) {
      const seen = stats.rules[rule.id] ?? { reached: 0, reachedWithCrash: 0 }
      stats.rules[rule.id] = seen
      seen.reached += reached.get(rule.id) ?? 0
      const trace = traces.get(rule.id)
      if (!trace || seen.first) continue
      const scenario = space.scenarioFor(trace.moves)
      const witness = witnessIn(await new Executor(target).run(scenario), rule)
      seen.first = { index: 0, message: witness?.finding.message ?? trace.fails, isUnconfirmed: !witness }
      if (witness) counterexamples.set(rule.id, await counterexampleOf(rule.id, witness, out, invocation))
    }
    if (!stopped) continue
    stats.problems.push(`The search of the ${name} model is not exhaustive: ${stopped}.`)
    break
  }
  const states = models.reduce((sum, model) => sum + model.states, 0)
  const result = resultOf('prove', target, { ...wanted, rules }, stats, counterexamples)
  const others = wanted.rules.filter((rule) => !rules.includes(rule)).map(({ id }) => id)
  return {
    ...result,
    states,
    models,
    notChecked: [...(others.length > 0 ? [`Outside the proof: ${others.join(', ')}.`] : []), ...result.notChecked],
  }
}
