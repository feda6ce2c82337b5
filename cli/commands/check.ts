import { type CheckOptions, check } from '../../engine/commands/check.ts'
import type { CheckProgress } from '../../engine/search/budget.ts'
import { tuneV8 } from '../../engine/search/v8-flags.ts'
import { durationInWords } from '../../model/wording.ts'
import { counted } from '../../reports/words.ts'
import { attempt } from '../attempt.ts'
import { type BaselineFlags, baselines } from '../baselines.ts'
import { finish, type JudgingFlags } from '../output.ts'
import { interruptSignal, Progress } from '../progress.ts'
import { findScenario } from '../scenarios.ts'
import { adapterHere, choose, type TargetFlags } from '../targets.ts'

export interface CheckFlags
  extends JudgingFlags,
    TargetFlags,
    BaselineFlags,
    Pick<CheckOptions, 'seed' | 'runs' | 'workers' | 'shard' | 'out' | 'unseenWrites'> {
  time?: number
  scenario?: string[]
}

function progressInWords({ phase, scenarios, crashPoints, secondsLeft }: CheckProgress): string {
  const left = secondsLeft === undefined ? '' : `, about ${durationInWords(secondsLeft)} left`
  return `${phase === 'drawn' ? 'generated' : phase}: ${counted(scenarios, 'scenario')} begun, ${counted(crashPoints, 'crash point')}${left}`
}

export async function run(name: string | undefined, flags: CheckFlags): Promise<void> {
  tuneV8()
  const signal = interruptSignal()
  const progress = new Progress()
  const { id, load, invocation } = choose(name ?? adapterHere(flags), flags)
  const applyBaselines = await baselines(flags, id)
  const scenarios = flags.scenario && (await Promise.all(flags.scenario.map(findScenario)))
  const hasItem = flags.profile === 'work-item' || scenarios?.some(({ item }) => item)
  const result = await attempt('check', id, async () =>
    check(await load(hasItem), {
      ...flags,
      scenarios,
      timeMs: flags.time,
      rules: flags.rule,
      invocation,
      signal,
      onProgress: (now) => progress.show(() => progressInWords(now)),
    }),
  ).finally(() => progress.clear())
  await finish(await applyBaselines(result), flags)
}
