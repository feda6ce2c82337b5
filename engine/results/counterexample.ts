import type { Counterexample } from '../../model/result.ts'
import { stepsIn } from '../../scenarios/simpler.ts'
import { saveScenario } from '../formats/scenario-files.ts'
import type { Witness } from '../search/shrink.ts'
import { Executor } from '../simulation/executor.ts'
import { type Invocation, replayCommand } from './command-line.ts'
import { storyOf } from './story.ts'

/** Saves an execution that breaks a rule, and tells it up to the last event that shows the break. */
export async function counterexampleOf(
  rule: string,
  { execution, finding }: Witness,
  out: string,
  invocation: Invocation,
): Promise<Counterexample> {
  const { scenarioAsRun, events, setup } = execution
  const file = await saveScenario(out, { target: setup.target.id, rule, finding: finding.message, ...scenarioAsRun })
  const told = events.slice(0, Math.max(...finding.events) + 1)
  const story = storyOf(told, new Map(finding.events.map((at) => [at, [rule]])))
  const executor = setup.target.charts && new Executor(setup.target)
  await executor?.run({ ...scenarioAsRun, calm: false })
  return { file, steps: stepsIn(scenarioAsRun), story, replay: replayCommand(invocation, file), path: executor?.taken }
}
