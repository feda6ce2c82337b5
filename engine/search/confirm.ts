import type { Scenario } from '../../model/scenario.ts'
import type { Rule } from '../../properties/support/rule.ts'
import type { Executor } from '../simulation/executor.ts'
import { shrink, type Witness, witnessIn } from './shrink.ts'

const REPLAYS = 3
const MAX_ATTEMPTS = 4

export interface Confirmed {
  witness: Witness
  recurred?: { times: number; of: number }
}

async function replayed(executor: Executor, rule: Rule, scenario: Scenario, times: number): Promise<Witness[]> {
  const witnesses: Witness[] = []
  for (let replay = 0; replay < times; replay++) {
    const witness = witnessIn(await executor.run(scenario), rule)
    if (witness) witnesses.push(witness)
  }
  return witnesses
}

/**
 * Runs a finding again from the start, and shrinks it for `shrinkMs`. The executor must start a new process for each
 * life. Nothing is returned for a finding that never recurs.
 */
export async function confirm(
  executor: Executor,
  rule: Rule,
  candidates: readonly Scenario[],
  shrinkMs: number,
): Promise<Confirmed | undefined> {
  for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
    const [first] = await replayed(executor, rule, candidates[attempt % candidates.length] as Scenario, 1)
    if (!first) continue
    const deadline = performance.now() + shrinkMs
    const shrunk = await shrink(executor, rule, first, () => !!executor.signal?.aborted || performance.now() > deadline)
    if (executor.target.crashes === 'simulated' || executor.signal?.aborted) return { witness: shrunk }
    const again = await replayed(executor, rule, shrunk.execution.scenarioAsRun, REPLAYS - 1)
    const failed = Math.floor(attempt / candidates.length)
    if (again.length === 0 && shrunk !== first) return { witness: first, recurred: { times: 1, of: 1 + failed } }
    return { witness: shrunk, recurred: { times: 1 + again.length, of: REPLAYS + (shrunk === first ? failed : 0) } }
  }
  return undefined
}
