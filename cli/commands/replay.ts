import { existsSync } from 'node:fs'
import { findBundled } from '../../adapters/index.ts'
import { withRunner } from '../../adapters/with-runner.ts'
import { replay } from '../../engine/commands/replay.ts'
import { saveHistory } from '../../engine/formats/history-files.ts'
import { loadScenario } from '../../engine/formats/scenario-files.ts'
import { replayCommand } from '../../engine/results/command-line.ts'
import { UsageError } from '../../model/errors.ts'
import type { History } from '../../model/history.ts'
import type { Scenario } from '../../model/scenario.ts'
import { NAMED } from '../../scenarios/named.ts'
import { attempt } from '../attempt.ts'
import { finish, type JudgingFlags } from '../output.ts'
import { choose, type TargetFlags } from '../targets.ts'

export interface ReplayFlags extends JudgingFlags, TargetFlags {
  target?: string
  history?: string
  unseenWrites?: boolean
}

async function find(what: string): Promise<Scenario & { target?: string | undefined }> {
  const named = NAMED.find(({ id }) => id === what)
  if (named) return named.scenario
  if (!existsSync(what))
    throw new UsageError(`there is no scenario or file "${what}". Run "steerproof list scenarios".`)
  return loadScenario(what)
}

export async function run(what: string, flags: ReplayFlags): Promise<void> {
  const scenario = await find(what)
  const saved = flags.target === undefined && flags.exec === undefined ? scenario.target : undefined
  // A scenario file is data. It must not be able to name a program to run.
  if (saved !== undefined && !(await findBundled(saved))) {
    throw new UsageError(
      `${what} was found on "${saved}", which is not bundled. Name the target with --target or --exec.`,
    )
  }
  const choice = choose(flags.target ?? saved, flags)
  const options = { profile: flags.profile, rules: flags.rule, unseenWrites: flags.unseenWrites }
  const histories: History[] = []
  const result = await attempt('replay', choice.id, async () => {
    const target = await choice.load(scenario.item !== undefined)
    const played = await replay(target, scenario, { ...options, onHistory: (history) => histories.push(history) })
    if (what !== 'burst' || !target.runner) return played
    played.options = {}
    for (const [name, design] of Object.entries((await import('../../impl/runner/options.ts')).OPTIONS)) {
      const { costs } = await replay(withRunner(target, design), scenario, options)
      if (costs) played.options[name] = costs
    }
    return played
  })
  await finish(
    { ...result, about: NAMED.find(({ id }) => id === what)?.says, replay: replayCommand(choice.invocation, what) },
    flags,
  )
  if (flags.history && histories[0]) await saveHistory(flags.history, histories[0])
}
