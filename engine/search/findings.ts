import pMap from 'p-map'
import { distinctFindings } from '../../model/findings.ts'
import type { RuleFinding } from '../../model/result.ts'
import type { Rule } from '../../properties/support/rule.ts'
import { counterexampleOf, type Destination } from '../results/counterexample.ts'
import type { Sightings } from '../results/sightings.ts'
import { inputIdOf } from '../results/sightings.ts'
import { noteFailure, type Stats } from '../results/stats.ts'
import type { Executor } from '../simulation/executor.ts'
import { type Confirmed, confirm, isMisnamed } from './confirm.ts'
import { MAX_EVENTS } from './shrink.ts'

/** A real process gets this long to shrink all of its findings, or this share of the search's time if that is more. */
const SHRINK_MS = 6000
const SHRINK_SHARE = 0.1

export interface Replayed extends Confirmed {
  rule: Rule
  seen: Sightings
}

export interface Confirming {
  executor: Executor
  rules: readonly Rule[]
  workers: number
  searchMs: number
  /** Whether the search has shown that used processes serve. */
  canReuse: boolean
}

/** Replays and shrinks each distinct finding of a search. */
export async function confirmAll(
  { executor, rules, workers, searchMs, canReuse }: Confirming,
  stats: Stats,
): Promise<Replayed[]> {
  const isReal = executor.target.crashes === 'sigkill'
  const storage = canReuse ? executor.target.process?.pool?.(workers) : undefined
  const tasks = rules.flatMap((rule) => {
    const findings = distinctFindings(Object.values(stats.rules[rule.id]?.findings ?? {}))
    return findings.map((seen) => ({ rule, seen, events: MAX_EVENTS / findings.length }))
  })
  const rounds = Math.ceil(tasks.length / workers)
  const ms = isReal ? Math.max(SHRINK_MS, searchMs * SHRINK_SHARE) / rounds : Number.POSITIVE_INFINITY
  const onFailure = (error: unknown): undefined => noteFailure(stats, error)
  const replayed = await pMap(
    tasks,
    async ({ rule, seen, events }) => {
      if (await isMisnamed(executor, rule, seen).catch(onFailure)) return []
      return [{ rule, seen, ...(await confirm(executor, rule, seen, { events, ms, storage }, onFailure)) }]
    },
    { concurrency: isReal ? workers : 1 },
  ).finally(() => storage?.dispose())
  return replayed.flat()
}

/** By rule. Each is saved as a counterexample. */
export async function findingsOf(
  replayed: readonly Replayed[],
  destination: Destination,
): Promise<Map<string, RuleFinding[]>> {
  const findings = new Map<string, RuleFinding[]>()
  for (const { rule, seen, ...confirmed } of replayed) {
    const { cause, input, after, foundIn } = seen
    const counterexample = await counterexampleOf(rule, confirmed, destination)
    const { finding: found, execution } = confirmed.witness
    const inputId = inputIdOf(found, execution.view)
    const finding = { cause, input, inputId, after, foundIn, message: found.message, counterexample }
    findings.set(rule.id, [...(findings.get(rule.id) ?? []), finding])
  }
  return findings
}
