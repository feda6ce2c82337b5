import { isDeepStrictEqual } from 'node:util'
import { TOOLS } from '../model/grants.ts'
import type { PlannedReply, Scenario, Step } from '../model/scenario.ts'
import type { Traits } from '../model/vocabulary.ts'

/** The replies that need a trait. Without it, the model calls a plain tool. */
const TRAIT_OF_REPLY: Partial<Record<PlannedReply, keyof Traits>> = {
  ask: 'interrupts',
  'two-asks': 'interrupts',
  question: 'interrupts',
  'hand-off': 'interrupts',
  approve: 'approvals',
  'two-approvals': 'approvals',
  delegate: 'subAgents',
}

function fitReply(planned: PlannedReply, traits: Traits): PlannedReply {
  const trait = TRAIT_OF_REPLY[planned]
  return trait && !traits[trait] ? 'tool' : planned
}

export function canTake(step: Step, traits: Traits): boolean {
  if (step.do === 'send') {
    if (step.tool === TOOLS.publish && !traits.approvals) return false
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
  if (fitted.do === 'send' && fitted.plan) fitted.plan = fitted.plan.map((planned) => fitReply(planned, traits))
  return fitted
}

/** Each step as a runtime of these traits gets it, or nothing in the place of one that it cannot take. */
function fitSteps({ steps, item }: Scenario, traits: Traits): (Step | undefined)[] {
  const sent = new Set<string>()
  return steps.map((step) => {
    if (!canTake(step, traits) || (step.do === 'wait' && !item && traits.leaseMs === undefined)) return undefined
    if (step.do === 'send') sent.add(step.id)
    return step.do !== 'resend' || sent.has(step.id) ? fitStep(step, traits) : undefined
  })
}

/** The scenario without what a runtime of these traits cannot take. */
export const fitTo = (scenario: Scenario, traits: Traits): Scenario => ({
  ...scenario,
  steps: fitSteps(scenario, traits).filter((step) => step !== undefined),
})

/** In words: the steps that such a runtime gets changed, or not at all. */
export function unfitSteps(scenario: Scenario, traits: Traits): string[] {
  return fitSteps(scenario, traits).flatMap((fitted, at) => {
    const step = scenario.steps[at] as Step
    const name = `step ${at + 1} (${step.do === 'send' ? step.kind : step.do})`
    if (!fitted) return [name]
    const changed = Object.entries(step).filter(
      ([key, value]) => key !== 'skip' && value !== 'rest' && !isDeepStrictEqual(value, fitted[key as keyof Step]),
    )
    return changed.map(([key]) => `the "${key}" of ${name}`)
  })
}

export const canTakeWhole = (scenario: Scenario, traits: Traits): boolean =>
  isDeepStrictEqual(fitTo(scenario, traits), scenario) &&
  (traits.leaseMs !== undefined || !scenario.faults?.some(({ fault }) => fault === 'pause')) &&
  (traits.compacts === true || !scenario.faults?.some(({ fault }) => fault === 'overflow')) &&
  (traits.shows.includes('store') || !scenario.faults?.some(({ at, record }) => record ?? at === 'before-commit'))

export const hasInput = ({ steps }: Scenario): boolean => steps.some((step) => 'id' in step)

/** The first of each that has the same scenario. */
export function distinct<T extends { scenario: Scenario }>(all: readonly T[]): T[] {
  const seen = new Set<string>()
  return all.filter(({ scenario }) => seen.size < seen.add(JSON.stringify(scenario)).size)
}
