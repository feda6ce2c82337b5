import { join } from 'node:path'
import { messageOf } from '../../model/errors.ts'
import type { Counterexample } from '../../model/result.ts'
import { stepsIn } from '../../scenarios/parts.ts'
import { saveHistory } from '../formats/history-files.ts'
import { saveScenario } from '../formats/scenario-files.ts'
import { Executor } from '../simulation/executor.ts'
import { type Invocation, replayCommand } from './command-line.ts'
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
  rule: string,
  { witness: { execution, finding }, recurred }: { witness: Witness } & Pick<Counterexample, 'recurred'>,
  { out, invocation, problems }: Destination,
): Promise<Counterexample> {
  const { scenarioAsRun, events, setup } = execution
  const told = events.slice(0, Math.max(...finding.events) + 1)
  const story = storyOf(told, new Map(finding.events.map((at) => [at, [rule]])))
  const executor = setup.target.charts && new Executor(setup.target)
  await executor?.run({ ...scenarioAsRun, calm: false })
  const unsaved = { file: '', steps: stepsIn(scenarioAsRun), story, replay: '', path: executor?.taken, recurred }
  try {
    const file = await saveScenario(out, { target: setup.target.id, rule, finding: finding.message, ...scenarioAsRun })
    const evidence = recurred && recurred.times < Math.max(recurred.of, 1) ? file.replace(/\.json$/, '') : undefined
    if (evidence) await saveHistory(join(evidence, 'history.jsonl'), execution.history)
    return { ...unsaved, file, replay: replayCommand(invocation, file), evidence }
  } catch (error) {
    problems.push(messageOf(error))
    return unsaved
  }
}
