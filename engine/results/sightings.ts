import { isHeldAt } from '../../model/faults.ts'
import { type FindingKey, faultsUpTo, keyInWords } from '../../model/findings.ts'
import type { RuleFinding } from '../../model/result.ts'
import type { Scenario } from '../../model/scenario.ts'
import type { Break } from '../../properties/support/rule.ts'
import type { View } from '../../properties/support/view.ts'
import type { Execution } from '../simulation/execution.ts'

const MAX_CANDIDATES = 4

export interface Witness {
  execution: Execution
  finding: Break
}

export interface Candidate {
  index: number
  scenario: Scenario
  /** Another input has the same text as the one that is blamed. */
  isOnEqualText: boolean
  /** Kept for a real process, where a scenario may never break that way again. */
  witness?: Witness
}

/** All that a search has seen of one finding. Its message is that of the lowest-numbered scenario. */
export interface Sightings extends RuleFinding {
  foundIn: number
  times: number
  /** It was seen where no process had an earlier life. */
  isInNewProcess: boolean
  /** The best to confirm first. */
  candidates: Candidate[]
}

export const keyOf = ({ cause, sent, events }: Break, { history }: View): FindingKey => ({
  cause,
  input: sent?.input.kind,
  after: faultsUpTo(history.events, Math.max(...events)),
})

/** The input that a break is about, or else the first whose call it cites. */
export const inputIdOf = ({ sent, events }: Break, view: View): string | undefined =>
  sent?.input.id ?? events.map((at) => view.events[at]).find((event) => event?.type === 'call')?.input.id

export function sightingOf(finding: Break, view: View, index: number, execution?: Execution): Sightings {
  const candidate = execution && {
    index,
    scenario: execution.scenarioAsRun,
    isOnEqualText: (finding.sent?.equalTexts.length ?? 1) > 1,
    ...(execution.setup.target.process && { witness: { execution, finding } }),
  }
  const { message } = finding
  const candidates = candidate ? [candidate] : []
  return {
    ...keyOf(finding, view),
    message,
    inputId: inputIdOf(finding, view),
    foundIn: index,
    times: 1,
    isInNewProcess: !execution?.isReused,
    candidates,
  }
}

/** Few faults make a short story, a plain crash a strong one, and a point where the target is held allows a real kill. */
const costOf = ({ scenario: { faults = [] } }: Candidate): number =>
  faults.reduce((sum, { fault, at }) => sum + 4 + (fault === 'crash' ? 0 : 2) + (isHeldAt(at) ? 0 : 1), 0)

const byMerit = (a: Candidate, b: Candidate): number =>
  Number(a.isOnEqualText) - Number(b.isOnEqualText) || a.index - b.index || costOf(a) - costOf(b)

/** The order in which scenarios are added does not change the sum. */
export function addSightings(all: Record<string, Sightings>, more: Sightings): void {
  const key = keyInWords(more)
  const known = all[key]
  all[key] = !known
    ? more
    : {
        ...(more.foundIn < known.foundIn ? more : known),
        times: known.times + more.times,
        isInNewProcess: known.isInNewProcess || more.isInNewProcess,
        candidates: [...known.candidates, ...more.candidates].sort(byMerit).slice(0, MAX_CANDIDATES),
      }
}
