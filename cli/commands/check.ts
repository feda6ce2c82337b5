import { check } from '../../engine/check.ts'
import { counted } from '../../reports/words.ts'
import { finish, type OutputFlags } from '../output.ts'
import { Progress } from '../progress.ts'
import { invocationOf, loadTarget } from '../targets.ts'

export interface CheckFlags extends OutputFlags {
  seed?: number
  runs?: number
  time?: number
  profile?: string
  rule?: string[]
  out?: string
}

export async function run(name: string, flags: CheckFlags): Promise<void> {
  const interrupt = new AbortController()
  process.once('SIGINT', () => interrupt.abort())
  const progress = new Progress()
  const result = await check(await loadTarget(name), {
    ...flags,
    timeMs: flags.time,
    rules: flags.rule,
    invocation: invocationOf(name),
    signal: interrupt.signal,
    onProgress: ({ scenarios, crashPoints }) =>
      progress.show(() => `${counted(scenarios, 'scenario')}, ${counted(crashPoints, 'crash point')}`),
  }).finally(() => progress.clear())
  await finish(result, flags)
}
