import { prove } from '../../engine/prove/prove.ts'
import { counted } from '../../reports/words.ts'
import { attempt } from '../attempt.ts'
import { finish, type JudgingFlags } from '../output.ts'
import { interruptSignal, Progress } from '../progress.ts'
import { choose } from '../targets.ts'

export interface ProveFlags extends JudgingFlags {
  inputs?: number
  memory?: number
  symmetry?: boolean
  out?: string
}

export async function run(name: string | undefined, flags: ProveFlags): Promise<void> {
  const progress = new Progress()
  const choice = choose(name, {})
  const result = await attempt('prove', choice.id, async () =>
    prove(await choice.load(), {
      ...flags,
      memoryMiB: flags.memory,
      rules: flags.rule,
      invocation: choice.invocation,
      signal: interruptSignal(),
      onProgress: (model, states) => progress.show(() => `${model}: ${counted(states, 'state')}`),
    }),
  ).finally(() => progress.clear())
  await finish(result, flags)
}
