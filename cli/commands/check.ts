import { type CheckOptions, check } from '../../engine/commands/check.ts'
import { compileSooner } from '../../engine/search/jit.ts'
import { counted } from '../../reports/words.ts'
import { attempt } from '../attempt.ts'
import { type BaselineFlags, baselines } from '../baselines.ts'
import { finish, type JudgingFlags } from '../output.ts'
import { interruptSignal, Progress } from '../progress.ts'
import { choose, type TargetFlags } from '../targets.ts'

export interface CheckFlags
  extends JudgingFlags,
    TargetFlags,
    BaselineFlags,
    Pick<CheckOptions, 'seed' | 'runs' | 'workers' | 'shard' | 'out'> {
  time?: number
}

export async function run(name: string | undefined, flags: CheckFlags): Promise<void> {
  compileSooner()
  const signal = interruptSignal()
  const progress = new Progress()
  const { id, load, invocation } = choose(name, flags)
  const applyBaselines = await baselines(flags, id)
  const result = await attempt('check', id, async () =>
    check(await load(flags.profile === 'work-item'), {
      ...flags,
      timeMs: flags.time,
      rules: flags.rule,
      invocation,
      signal,
      onProgress: ({ scenarios, crashPoints }) =>
        progress.show(() => `${counted(scenarios, 'scenario')}, ${counted(crashPoints, 'crash point')}`),
    }),
  ).finally(() => progress.clear())
  await finish(await applyBaselines(result), flags)
}
