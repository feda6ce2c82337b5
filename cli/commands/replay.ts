import { withRunner } from '../../adapters/with-runner.ts'
import type { ReplayOptions } from '../../engine/commands/replay.ts'
import { replay } from '../../engine/commands/replay.ts'
import { saveHistory } from '../../engine/formats/history-files.ts'
import { replayCommand } from '../../engine/results/command-line.ts'
import type { Target } from '../../model/contract.ts'
import type { History } from '../../model/history.ts'
import type { Costs, Result } from '../../model/result.ts'
import type { Scenario } from '../../model/scenario.ts'
import { plain } from '../../reports/words.ts'
import { NAMED } from '../../scenarios/named.ts'
import { attempt } from '../attempt.ts'
import { finish, type JudgingFlags } from '../output.ts'
import { chooseFor, findScenario } from '../scenarios.ts'
import type { TargetFlags } from '../targets.ts'

export interface ReplayFlags extends JudgingFlags, TargetFlags {
  target?: string
  history?: string
  unseenWrites?: boolean
  evidence?: string
  inspect?: number
}

function inspectOn(port: number): ReplayOptions['inspect'] {
  process.stderr.write(`The process that recovers will wait for a debugger on 127.0.0.1:${port}.\n`)
  return { port, onOutput: (line) => void process.stderr.write(`${plain(line)}\n`) }
}

/** The target's own costs, beside those of the two ways to do without steering on the same runtime. */
async function burstCosts(target: Target, scenario: Scenario, own: Costs): Promise<Result['options']> {
  const options: Result['options'] = {}
  for (const [name, design] of Object.entries((await import('../../impl/runner/options.ts')).WITHOUT_STEERING)) {
    const { costs } = await replay(withRunner(target, design), scenario)
    if (costs) options[name] = costs
  }
  return { ...options, steer: own }
}

export async function run(what: string, flags: ReplayFlags): Promise<void> {
  const scenario = await findScenario(what)
  const choice = await chooseFor(scenario, what, flags)
  const histories: History[] = []
  const result = await attempt('replay', choice.id, async () => {
    const target = await choice.load(scenario.item !== undefined)
    const played = await replay(target, scenario, {
      ...flags,
      rules: flags.rule,
      inspect: flags.inspect === undefined ? undefined : inspectOn(flags.inspect),
      onHistory: (history) => histories.push(history),
    })
    if (what !== 'burst' || !target.runner || !played.costs) return played
    return { ...played, options: await burstCosts(target, scenario, played.costs) }
  })
  const about = NAMED.find(({ id }) => id === what)?.says
  await finish({ ...result, about, replay: replayCommand(choice.invocation, what, flags.rule ?? []) }, flags)
  if (flags.history && histories[0]) await saveHistory(flags.history, histories[0])
}
