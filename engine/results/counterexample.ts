import { messageOf } from '../../model/errors.ts'
import type { Counterexample } from '../../model/result.ts'
import type { Rule } from '../../properties/support/rule.ts'
import { stepsIn } from '../../scenarios/parts.ts'
import { saveScenario } from '../formats/scenario-files.ts'
import { chartPathsOf } from './chart-paths.ts'
import { type Invocation, replayCommand } from './command-line.ts'
import { saveEvidence } from './evidence.ts'
import type { Witness } from './sightings.ts'
import { storyOf } from './story.ts'

export const DEFAULT_OUT = '.steerproof'

export interface Destination {
  out: string
  invocation: Invocation
  /** A file that cannot be written is noted here, and costs no finding. */
  problems: string[]
}

/** Saves an execution that breaks a rule, and tells it up to the last event that shows the break. */
export async function counterexampleOf(
  rule: Rule,
  { witness: { execution, finding }, recurred }: { witness: Witness } & Pick<Counterexample, 'recurred'>,
  { out, invocation, problems }: Destination,
): Promise<Counterexample> {
  const { scenarioAsRun, setup, view } = execution
  const story = storyOf(view, [[rule, finding]], Math.max(...finding.events))
  const paths = await chartPathsOf(execution, [finding])
  const unsaved = { file: '', steps: stepsIn(scenarioAsRun), story, replay: '', ...paths, recurred }
  try {
    const origin = { target: setup.target.id, rule: rule.id, finding: finding.message }
    const file = await saveScenario(out, { ...origin, ...scenarioAsRun })
    const evidence = file.replace(/\.json$/, '')
    await saveEvidence(evidence, execution)
    return { ...unsaved, file, replay: replayCommand(invocation, file, rule.file ? [rule.file] : []), evidence }
  } catch (error) {
    problems.push(messageOf(error))
    return unsaved
  }
}
