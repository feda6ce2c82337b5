import type { Target } from '../../model/contract.ts'
import { TargetError } from '../../model/errors.ts'
import type { Scenario } from '../../model/scenario.ts'
import { recoveryConverges } from '../../properties/recovery-converges.ts'
import { type ClaimOptions, resolveClaims } from '../results/claims.ts'
import { count, emptyStats } from '../results/stats.ts'
import { observable } from '../results/verdict.ts'
import { onlyFor } from '../search/branch.ts'
import { DEFAULT_WORKERS, sweep as sweepSetup } from '../search/sweep.ts'
import { drawnTask } from '../search/workload.ts'
import { type WriteLevel, writeLevelOf } from '../search/write-level.ts'
import { Executor } from '../simulation/executor.ts'

export interface SweepOptions extends ClaimOptions {
  /** Accept a sweep that sees none of the target's writes. */
  unseenWrites?: boolean | undefined
}

export interface Swept {
  crashPoints: number
  /** The claimed rules whose situation arose. */
  reached: string[]
  /** Those of the first execution that broke a claimed rule. `scenario` has its faults, and `replay` takes it. */
  breaks: { rule: string; message: string; scenario: Scenario }[]
}

/** A property calls `sweep` hundreds of times, and a target's controls and level stay the same. */
const PREPARED = new WeakMap<Target, Promise<WriteLevel & { executor: Executor }>>()

async function prepare(target: Target): Promise<WriteLevel & { executor: Executor }> {
  const traced = new Executor(target)
  const level = await writeLevelOf(traced)
  return { ...level, executor: level.writes === 'traced' ? traced : traced.untraced() }
}

/** Runs one scenario with a crash at every point, as `check` does with each that it draws. */
export async function sweep(target: Target, scenario: Scenario, options: SweepOptions = {}): Promise<Swept> {
  const claims = resolveClaims(target.claims, options)
  const rules = observable(claims, target).filter(({ id }) => claims.claimed.has(id))
  if (rules.length === 0) throw new TargetError(`target "${target.id}" shows too little for any rule that is claimed.`)
  const prepared = PREPARED.get(target) ?? prepare(target)
  PREPARED.set(target, prepared)
  const { executor, problem } = await prepared
  if (problem && !options.unseenWrites) throw new TargetError(problem)
  const stats = emptyStats()
  let breaks: Swept['breaks'] = []
  const schedule = {
    ...onlyFor(rules, drawnTask(scenario, target)),
    isFewestFirst: true,
    workers: target.process ? DEFAULT_WORKERS : 1,
  }
  await sweepSetup(await executor.prepare(scenario), schedule, (execution, ...place) => {
    if (breaks.length > 0) return true
    breaks = count(stats, rules, execution, ...place).map(([rule, { message }]) => ({
      rule: rule.id,
      message,
      scenario: execution.scenarioAsRun,
    }))
    return breaks.length > 0
  })
  if (breaks.length === 0 && target.process && stats.cutShort > stats.cutShortByDamage)
    throw new TargetError(`The target died or hung after a fault. Sweep with the rule ${recoveryConverges.id}.`)
  return { crashPoints: stats.crashPoints, reached: Object.keys(stats.rules), breaks }
}
