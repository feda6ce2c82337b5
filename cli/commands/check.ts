import { withRunner } from '../../adapters/with-runner.ts'
import { check } from '../../engine/check.ts'
import { counted } from '../../reports/words.ts'
import { attempt } from '../attempt.ts'
import { finish, type OutputFlags } from '../output.ts'
import { interruptSignal, Progress } from '../progress.ts'
import { choose, type TargetFlags } from '../targets.ts'

export interface CheckFlags extends OutputFlags, TargetFlags {
  workers?: number
  seed?: number
  runs?: number
  time?: number
  profile?: string
  rule?: string[]
  out?: string
}

export async function run(name: string | undefined, flags: CheckFlags): Promise<void> {
  const progress = new Progress()
  const choice = choose(name, flags)
  const result = await attempt('check', choice, (target) =>
    check(flags.profile === 'work-item' && !target.runner ? withRunner(target) : target, {
      ...flags,
      timeMs: flags.time,
      rules: flags.rule,
      invocation: choice.invocation,
      signal: interruptSignal(),
      onProgress: ({ scenarios, crashPoints }) =>
        progress.show(() => `${counted(scenarios, 'scenario')}, ${counted(crashPoints, 'crash point')}`),
    }),
  ).finally(() => progress.clear())
  await finish(result, flags)
}
