import type { Provable, Target } from '../../model/contract.ts'
import { UsageError } from '../../model/errors.ts'
import type { Result, RuleFinding } from '../../model/result.ts'
import type { Rule } from '../../properties/support/rule.ts'
import { tryFolder } from '../formats/output-files.ts'
import { type ClaimOptions, resolveClaims } from '../results/claims.ts'
import { type Invocation, invocationFor } from '../results/command-line.ts'
import { counterexampleOf, DEFAULT_OUT } from '../results/counterexample.ts'
import { inputIdOf, keyOf, type Witness } from '../results/sightings.ts'
import { emptyStats, ruleStats } from '../results/stats.ts'
import { resultOf } from '../results/verdict.ts'
import { witnessIn } from '../search/shrink.ts'
import { sweep } from '../search/sweep.ts'
import { Executor } from '../simulation/executor.ts'
import { AdmissionSpace } from './admission.ts'
import { CONVERGES, explore } from './explore.ts'
import { PERMISSION_RULES, PermissionsSpace } from './permissions.ts'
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
  { charts, permissions, runner }: Provable,
  rules: readonly Rule[],
  { inputs = DEFAULT_INPUTS, symmetry }: ProveOptions,
): Space[] {
  const converges = rules.some(({ id }) => id === CONVERGES)
  const isAdmission = converges || rules.some(({ check }) => check)
  const isItem = (converges || rules.some(({ checkItem }) => checkItem)) && runner
  const onPermissions = rules.filter((rule) => PERMISSION_RULES.includes(rule))
  return [
    ...(isAdmission ? [new AdmissionSpace(charts, inputs, rules, symmetry)] : []),
    ...(permissions && onPermissions.length > 0 ? [new PermissionsSpace(permissions, onPermissions)] : []),
    ...(isItem ? [new WorkItemSpace(runner, inputs, rules)] : []),
  ]
}

/** The trace, on the real code. */
async function witnessOf(target: Target, space: Space, moves: number[], rule: Rule): Promise<Witness | undefined> {
  const setup = await new Executor(target).prepare(space.scenarioFor(moves))
  let witness: Witness | undefined
  await sweep(setup, { faults: [], crashes: space.leavesCrashesOpen ? 2 : 0, isFewestFirst: true }, (execution) => {
    witness = witnessIn(execution, rule)
    return witness !== undefined
  })
  return witness
}

export async function prove(target: Target, options: ProveOptions = {}): Promise<Result> {
  const { out = DEFAULT_OUT, invocation = invocationFor(target.id), memoryMiB = DEFAULT_MEMORY_MIB, signal } = options
  if (!target.provable) {
    throw new UsageError(
      `"prove" searches the charts, and "${target.id}" has code that they do not model, such as a recovery of its own. Run "check" on it.`,
    )
  }
  const wanted = resolveClaims(target.claims, options)
  const onPermissions = target.provable.permissions ? PERMISSION_RULES : []
  const rules = wanted.rules.filter(
    (rule) => rule.check || rule.checkItem || rule.id === CONVERGES || onPermissions.includes(rule),
  )
  const outside = wanted.named.find((id) => !rules.some((rule) => rule.id === id))
  if (outside) throw new UsageError(`"prove" does not cover ${outside}. Run "check --rule ${outside}".`)
  const stats = emptyStats()
  tryFolder(out)
  const findings = new Map<string, RuleFinding[]>()
  const unsettled: string[] = []
  const models: NonNullable<Result['models']> = []
  for (const space of spacesFor(target.provable, rules, options)) {
    const { name, bounds } = space
    const onProgress = (states: number): void => options.onProgress?.(name, states)
    const { states, moves, reached, traces, stopped } = await explore(space, {
      maxBytes: memoryMiB * 2 ** 20,
      rules: rules.map(({ id }) => id),
      signal,
      onProgress,
    })
    models.push({ name, states, moves, bounds })
    for (const rule of rules) {
      ruleStats(stats, rule.id).reached += reached.get(rule.id) ?? 0
      const trace = traces.get(rule.id)
      if (!trace || findings.has(rule.id)) continue
      const witness = await witnessOf(target, space, trace.moves, rule)
      if (witness) {
        const counterexample = await counterexampleOf(rule, { witness }, { out, invocation, problems: stats.problems })
        const { finding, execution } = witness
        findings.set(rule.id, [
          {
            ...keyOf(finding, execution.view),
            inputId: inputIdOf(finding, execution.view),
            message: finding.message,
            counterexample,
          },
        ])
      } else {
        // With no proof and no counterexample, the rule has not held.
        unsettled.push(rule.id)
        stats.problems.push(
          `The ${name} model breaks ${rule.id} (${trace.fails}), and the real code does not. Run "check".`,
        )
      }
    }
    if (!stopped) continue
    stats.problems.push(`The search of the ${name} model is not exhaustive: ${stopped}.`)
    break
  }
  for (const id of unsettled) ruleStats(stats, id).reached = 0
  const states = models.reduce((sum, model) => sum + model.states, 0)
  const result = resultOf('prove', target, { ...wanted, rules }, stats, findings)
  const others = wanted.rules.filter((rule) => !rules.includes(rule)).map(({ id }) => id)
  return {
    ...result,
    states,
    models,
    notChecked: [...(others.length > 0 ? [`Outside the proof: ${others.join(', ')}.`] : []), ...result.notChecked],
  }
}
