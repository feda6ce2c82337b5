import fc from 'fast-check'
import { type Fault, type FaultKind, isModelFault } from '../model/faults.ts'
import type { Scenario } from '../model/scenario.ts'
import type { Traits } from '../model/vocabulary.ts'
import { defined, maybe, some, sometimes, upTo } from './chances.ts'
import { itemScenarios } from './drawn-items.ts'
import { stepLists } from './drawn-steps.ts'
import { fitTo } from './fit.ts'
import { mixes } from './mix.ts'

export const MAX_STEPS = 7
export const MAX_FAULTS = 3

const nth = (max: number): fc.Arbitrary<number> => fc.integer({ min: 1, max })

function faults(kind: FaultKind): fc.Arbitrary<Fault> {
  const fault = fc.constant(kind)
  if (kind !== 'fail') return fc.record({ fault, nth: nth(isModelFault(kind) ? 2 : kind === 'fail-once' ? 5 : 10) })
  const at = fc.constantFrom('before-commit' as const, 'after-commit', 'model-request', 'tool-effect')
  return fc.record({ fault, at, nth: nth(3) })
}

/** The mix does not shrink: another mix would draw another scenario, not a simpler one. */
const sessionScenarios = (traits: Traits): fc.Arbitrary<Scenario> =>
  fc.noShrink(mixes(traits)).chain((mix) =>
    fc.record({
      steps: stepLists(mix, MAX_STEPS),
      faults: sometimes(0.5, upTo(MAX_FAULTS, fc.oneof(...mix.faults.map(faults)).map(defined))),
      narrow: some(0.7, ...mix.sessions).map((sessions) => (sessions.length > 0 ? sessions : undefined)),
      order: maybe(0.3, 'newest-first'),
    }),
  )

/** Scenarios for a runtime with these traits. */
export function scenarios(traits: Traits): fc.Arbitrary<Scenario> {
  const items = traits.shows.includes('platform') ? 12 : 0
  const either = fc.oneof(
    { arbitrary: sessionScenarios(traits), weight: traits.kinds.length === 0 ? 0 : 88 },
    { arbitrary: itemScenarios, weight: items },
  )
  // A bias towards the ends of each range would undo the shares.
  return fc.noBias(either.map((scenario) => fitTo(defined(scenario), traits)))
}
