import { isDeepStrictEqual } from 'node:util'
import type { PlannedReply, Scenario, Step } from '../model/scenario.ts'
import type { Traits } from '../model/vocabulary.ts'

const INTERRUPTING: readonly PlannedReply[] = ['ask', 'two-asks', 'question', 'hand-off']

export function canTake(step: Step, traits: Traits): boolean {
  if (step.do === 'send') {
    return traits.kinds.includes(step.kind) && (!step.operator || traits.interrupts) && (!step.stray || !!traits.strays)
  }
  // To a runtime with no ids, a resend is a new input.
  if (step.do === 'resend') return traits.ids && (step.change !== 'sender' || !!traits.senders)
  if (step.do === 'read') return traits.shows.includes('store')
  if (step.do === 'update' || step.do === 'forge') return traits.shows.includes('platform')
  return step.do !== 'wait' || traits.leaseMs !== undefined || traits.shows.includes('platform')
}

function fitStep(step: Step, traits: Traits): Step {
  if (step.do !== 'send' && step.do !== 'resend') return step
  const fitted = { ...step }
  if (!traits.offers) delete fitted.via
  if (traits.oneAtATime) delete fitted.at
  if (!fitted.at) delete fitted.skip
  if (fitted.do === 'send' && !traits.turns) delete fitted.turn
  if (fitted.do === 'send' && fitted.plan && !traits.interrupts) {
    fitted.plan = fitted.plan.map((planned) => (INTERRUPTING.includes(planned) ? 'tool' : planned))
  }
  return fitted
}

/** The scenario without what a runtime of these traits cannot take. */
export function fitTo(scenario: Scenario, traits: Traits): Scenario {
  const sent = new Set<string>()
  const steps = scenario.steps.filter((step) => {
    if (!canTake(step, traits) || (step.do === 'wait' && !scenario.item && traits.leaseMs === undefined)) return false
    if (step.do === 'send') sent.add(step.id)
    return step.do !== 'resend' || sent.has(step.id)
  })
  return { ...scenario, steps: steps.map((step) => fitStep(step, traits)) }
}

export const canTakeWhole = (scenario: Scenario, traits: Traits): boolean =>
  isDeepStrictEqual(fitTo(scenario, traits), scenario) &&
  (traits.leaseMs !== undefined || !scenario.faults?.some(({ fault }) => fault === 'pause')) &&
  (traits.shows.includes('store') || !scenario.faults?.some(({ at, record }) => record ?? at === 'before-commit'))

export const hasInput = ({ steps }: Scenario): boolean => steps.some((step) => 'id' in step)

/** The first of each that has the same scenario. */
export function distinct<T extends { scenario: Scenario }>(all: readonly T[]): T[] {
  const seen = new Set<string>()
  return all.filter(({ scenario }) => seen.size < seen.add(JSON.stringify(scenario)).size)
}
