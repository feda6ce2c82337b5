import { check } from '../../engine/check.ts'
import { counted } from '../../reports/words.ts'
import { attempt } from '../attempt.ts'
import { finish, type OutputFlags } from '../output.ts'
import { Progress } from '../progress.ts'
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
  const interrupt = new AbortController()
  process.once('SIGINT', () => interrupt.abort())
  const progress = new Progress()
  const choice = choose(name, flags)
  const result = await attempt('check', choice, (target) =>
    check(target, {
      ...flags,
      timeMs: flags.time,
      rules: flags.rule,
      invocation: choice.invocation,
      signal: interrupt.signal,
      onProgress: ({ scenarios, crashPoints }) =>
        progress.show(() => `${counted(scenarios, 'scenario')}, ${counted(crashPoints, 'crash point')}`),
    }),
  ).finally(() => progress.clear())
  await finish(result, flags)
}
