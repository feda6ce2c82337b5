import fc from 'fast-check'
import type { Scenario } from '../../model/scenario.ts'
import type { Break, Rule } from '../../properties/support/rule.ts'
import { ScenarioArbitrary } from '../../scenarios/arbitrary.ts'
import { cutDownTo, stepsIn } from '../../scenarios/simpler.ts'
import { isBreak } from '../results/stats.ts'
import type { Play } from '../simulation/execution.ts'
import type { Theatre } from '../simulation/executor.ts'
import { sweep } from './sweep.ts'

export interface Witness {
  play: Play
  finding: Break
}

export function witnessIn(play: Play, rule: Rule): Witness | undefined {
  const finding = rule.judge(play.view)
  return isBreak(finding) ? { play, finding } : undefined
}

/** The sweep runs inside the property, so each simpler scenario gets its own best crash point. */
async function sweepFor(theatre: Theatre, scenario: Scenario, rule: Rule): Promise<Witness | undefined> {
  let witness: Witness | undefined
  await sweep(await theatre.stage(scenario), { faults: ['fail', 'tear'], isFewestFirst: true }, (play) => {
    witness = witnessIn(play, rule)
    return witness !== undefined
  })
  return witness
}

/** A real process has time for few tries, so the first ones are bold: only the inputs that the finding or a fault names. */
async function guess(
  theatre: Theatre,
  rule: Rule,
  { play, finding }: Witness,
  isOver: () => boolean,
): Promise<Witness | undefined> {
  if (theatre.target.crashes === 'simulated') return undefined
  const called = finding.events
    .map((at) => play.events[at])
    .flatMap((event) => (event?.type === 'call' ? [event.input.id] : []))
  const named = [...called, ...finding.message.split(/[ ,]/), ...play.landed.flatMap(({ input }) => input ?? [])]
  for (const scenario of cutDownTo(play.played, named)) {
    const witness =
      !isOver() &&
      (await theatre.play(scenario).then(
        (played) => witnessIn(played, rule),
        () => undefined,
      ))
    if (witness) return witness
  }
  return undefined
}

/** The smallest play that fast-check finds to break the rule, starting from one that does. */
export async function shrink(theatre: Theatre, rule: Rule, start: Witness, isOver: () => boolean): Promise<Witness> {
  let best = (await guess(theatre, rule, start, isOver)) ?? start
  const first = best.play.played
  const holds = async (scenario: Scenario): Promise<boolean> => {
    if (scenario === first) return false
    if (isOver()) return true
    // A real process is too slow to sweep for each candidate. Its faults are named, so they find their place.
    const witness =
      theatre.target.crashes === 'simulated'
        ? await sweepFor(theatre, scenario, rule)
        : witnessIn(await theatre.play(scenario), rule)
    if (witness && stepsIn(witness.play.played) <= stepsIn(best.play.played)) best = witness
    return witness === undefined
  }
  // A candidate on which the target fails is not the finding that is being shrunk.
  const property = fc.asyncProperty(new ScenarioArbitrary(theatre.target.traits), (scenario) =>
    holds(scenario).catch(() => true),
  )
  await fc.check(property, { examples: [[first]], numRuns: 1, seed: 0 })
  return best
}
