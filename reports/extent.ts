import { otherLimits } from '../model/not-checked.ts'
import type { Result } from '../model/result.ts'
import { counted } from './words.ts'

function coverageInWords(result: Result): string {
  const { scenarios, crashPoints, crashes, transitions, landed, missed, unswept } = result
  const others = Object.entries(landed).reduce((sum, [key, times]) => sum + (key.startsWith('crash ') ? 0 : times), 0)
  return [
    !result.swept && `${counted(scenarios, 'scenario')}${unswept > 0 ? ' (some in part)' : ''}`,
    `${counted(crashPoints, 'crash point')} (${crashes === 'sigkill' ? `a real process${result.writes ? `, writes ${result.writes}` : ''}` : 'simulated'}; ${counted(result.recoveries, 'recovery', 'recoveries')} run)`,
    counted(others, 'other fault'),
    transitions && `${transitions.covered} of ${counted(transitions.total, 'transition')}`,
    crashes === 'sigkill' && missed > 0 && `${counted(missed, 'planned fault')} not injected`,
    unswept > 0 && `${counted(unswept, 'point')} not tested`,
  ]
    .filter(Boolean)
    .join(', ')
}

function suiteInWords({ version, scenarios, complete }: NonNullable<Result['suite']>, shard: Result['shard']): string {
  const name = `${shard ? `Shard ${shard.index}/${shard.count} of the` : 'The'} suite, version ${version}`
  const state = `${name}: ${counted(scenarios, 'scenario')}, ${complete ? 'each tested at every crash point' : 'not finished'}.`
  return shard ? `${state} Only "merge" of all shards gives a verdict on the target.` : state
}

/** How far a search went, in sentences. */
export function extentInWords(result: Result): string[] {
  const { command, models = [], fallbacks = {}, suite, reuse } = result
  const taken = Object.entries(fallbacks).map(([reason, times]) => `${reason} ${counted(times, 'time')}`)
  return [
    ...(command === 'check' ? [`Covered ${coverageInWords(result)}.`] : []),
    ...(result.swept
      ? [
          `The run as written broke no claimed rule, so every crash point of its scenario was tried: ${coverageInWords(result)}.`,
        ]
      : []),
    ...(suite ? [suiteInWords(suite, result.shard)] : []),
    ...(result.ownScenarios ? ['Only your own scenarios were run, and not the suite.'] : []),
    ...(reuse?.refuted ? [`No process was reused, because ${reuse.refuted}.`] : []),
    ...models.map(
      ({ name, states, moves, bounds }) =>
        `${name}: ${counted(states, 'state')}, ${counted(moves, 'move')}. Bounds: ${bounds}.`,
    ),
    ...otherLimits(result),
    ...(taken.length > 0 ? [`Fallbacks: ${taken.join(', ')}.`] : []),
  ]
}
