import type { Counterexample } from '../../model/result.ts'
import { stepsIn } from '../../scenarios/simpler.ts'
import { saveScenario } from '../formats/scenario-files.ts'
import type { Witness } from '../search/shrink.ts'
import { Theatre } from '../simulation/executor.ts'
import { type Invocation, replayCommand } from './command-line.ts'
import { storyOf } from './story.ts'

/** Saves a play that breaks a rule, and tells it up to the last event that shows the break. */
export async function counterexampleOf(
  rule: string,
  { play, finding }: Witness,
  out: string,
  invocation: Invocation,
): Promise<Counterexample> {
  const { played, events, stage } = play
  const file = await saveScenario(out, { target: stage.target.id, rule, finding: finding.message, ...played })
  const told = events.slice(0, Math.max(...finding.events) + 1)
  const story = storyOf(told, new Map(finding.events.map((at) => [at, [rule]])))
  const theatre = stage.target.charts && new Theatre(stage.target)
  await theatre?.play({ ...played, calm: false })
  return { file, steps: stepsIn(played), story, replay: replayCommand(invocation, file), path: theatre?.taken }
}
