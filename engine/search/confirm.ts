import type { Scenario } from '../../model/scenario.ts'
import type { Rule } from '../../properties/support/rule.ts'
import type { Executor } from '../simulation/executor.ts'
import { shrink, type Witness, witnessIn } from './shrink.ts'

const REPLAYS = 3
const MAX_CANDIDATES = 4

export interface Confirmed {
  witness: Witness
  recurred?: { times: number; of: number }
}

async function replayed(
  executor: Executor,
  rule: Rule,
  scenario: Scenario,
  of: number,
): Promise<Required<Confirmed> | undefined> {
  const witnesses: Witness[] = []
  for (let replay = 0; replay < of; replay++) {
    const witness = await executor.run(scenario).then((execution) => witnessIn(execution, rule))
    if (witness) witnesses.push(witness)
  }
  return witnesses[0] && { witness: witnesses[0], recurred: { times: witnesses.length, of } }
}

/** Plays a finding again, and shrinks it while there is time. Nothing is returned for one that never recurs. */
export async function confirm(
  executor: Executor,
  rule: Rule,
  candidates: readonly Scenario[],
  isOver: () => boolean,
): Promise<Confirmed | undefined> {
  for (let attempt = 0; attempt < MAX_CANDIDATES; attempt++) {
    const first = await replayed(executor, rule, candidates[attempt % candidates.length] as Scenario, 1)
    if (!first) continue
    const witness = await shrink(executor, rule, first.witness, isOver)
    if (executor.target.crashes === 'simulated') return { witness }
    const isShrunk = witness !== first.witness
    const more = isOver() && !isShrunk ? 0 : REPLAYS
    const last = await replayed(executor, rule, witness.execution.scenarioAsRun, more)
    if (isShrunk && last) return last
    const earlier = 1 + Math.floor(attempt / candidates.length)
    return {
      ...first,
      recurred: isShrunk ? { times: 1, of: earlier } : { times: 1 + (last?.recurred.times ?? 0), of: earlier + more },
    }
  }
  return undefined
}
