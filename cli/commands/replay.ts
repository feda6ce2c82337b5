import { existsSync } from 'node:fs'
import { replayCommand } from '../../engine/command-line.ts'
import { replay } from '../../engine/replay.ts'
import { UsageError } from '../../model/errors.ts'
import type { Scenario } from '../../model/scenario.ts'
import { NAMED } from '../../scenarios/named.ts'
import { finish, type OutputFlags } from '../output.ts'
import { invocationOf, loadTarget } from '../targets.ts'

export interface ReplayFlags extends OutputFlags {
  target?: string
  profile?: string
  rule?: string[]
}

async function find(what: string): Promise<Scenario & { target?: string | undefined }> {
  const named = NAMED.find(({ id }) => id === what)
  if (named) return named.scenario
  if (!existsSync(what))
    throw new UsageError(`there is no scenario or file "${what}". Run "steerproof list scenarios".`)
  return (await import('../../engine/scenario-files.ts')).loadScenario(what)
}

export async function run(what: string, flags: ReplayFlags): Promise<void> {
  const scenario = await find(what)
  const name = flags.target ?? scenario.target ?? 'reference'
  const result = await replay(await loadTarget(name), scenario, { profile: flags.profile, rules: flags.rule })
  await finish({ ...result, replay: replayCommand(invocationOf(name), what) }, flags)
}
