import type { Storage } from '../../model/contract.ts'
import type { Counterexample } from '../../model/result.ts'
import type { Scenario, Step } from '../../model/scenario.ts'
import type { Rule } from '../../properties/support/rule.ts'
import type { Candidate, Sightings, Witness } from '../results/sightings.ts'
import type { Executor } from '../simulation/executor.ts'
import { shrink, witnessIn } from './shrink.ts'

/** To see a finding again, and then to count how often it comes. */
const MAX_ATTEMPTS = 4
const MORE_REPLAYS = 2

export interface Shrinking {
  events: number
  ms: number
  /** It may reuse processes, because what it gives is replayed in new ones. */
  storage?: Storage | undefined
}

export interface Confirmed extends Pick<Counterexample, 'recurred'> {
  witness: Witness
}

/** Whether the break turns out to be one of the rule's lookalike once each input has a text of its own. */
export async function isMisnamed(executor: Executor, rule: Rule, { candidates }: Sightings): Promise<boolean> {
  const withOwnText = (step: Step): Step => (step.do === 'send' ? { ...step, like: undefined } : step)
  for (const { scenario, isOnEqualText } of candidates) {
    if (!isOnEqualText || !rule.lookalike || executor.signal?.aborted) return false
    const execution = await executor.run({ ...scenario, steps: scenario.steps.map(withOwnText) })
    if (witnessIn(execution, rule) || !witnessIn(execution, rule.lookalike)) return false
  }
  return true
}

/**
 * Runs a finding again from the start, and shrinks it. The executor must start a
 * new process for each life. One that never recurs is returned as it was seen. `onFailure` hears of a target that fails.
 */
export async function confirm(
  executor: Executor,
  rule: Rule,
  seen: Sightings,
  { events, ms, storage = executor.storage }: Shrinking,
  onFailure: (error: unknown) => undefined,
): Promise<Confirmed> {
  const { candidates } = seen
  const isStopped = (): boolean => executor.signal?.aborted === true
  const replayed = (scenario: Scenario): Promise<Witness | undefined> =>
    executor.runForEvidence(scenario).then((execution) => witnessIn(execution, rule, seen), onFailure)
  async function recurrencesOf({ execution }: Witness): Promise<Witness[]> {
    const again: (Witness | undefined)[] = []
    while (again.length < MORE_REPLAYS) again.push(await replayed(execution.scenarioAsRun))
    return again.filter((witness) => witness !== undefined)
  }
  let attempts = 0
  let first: Witness | undefined
  const isReal = executor.target.crashes === 'sigkill'
  while (!first && attempts < MAX_ATTEMPTS && !(isReal && isStopped()))
    first = await replayed((candidates[attempts++ % candidates.length] as Candidate).scenario)
  if (!first) return { witness: candidates[0]?.witness as Witness, recurred: { times: 0, of: attempts } }
  const deadline = performance.now() + ms
  const shrunk = await shrink(executor.on(storage), rule, first, {
    events,
    isLate: () => isStopped() || performance.now() > deadline,
  })
  if (!isReal || isStopped()) return { witness: isReal ? first : shrunk }
  // A short counterexample is worth less than one that comes every time.
  const [short, ...others] = shrunk === first ? [] : await recurrencesOf(shrunk)
  if (short && others.length + 1 === MORE_REPLAYS)
    return { witness: short, recurred: { times: MORE_REPLAYS, of: MORE_REPLAYS } }
  return { witness: first, recurred: { times: 1 + (await recurrencesOf(first)).length, of: attempts + MORE_REPLAYS } }
}
