import type { Scenario, Step } from '../model/scenario.ts'

const OPTIONAL = [
  'via',
  'session',
  'sender',
  'like',
  'plan',
  'widen',
  'only',
  'turn',
  'operator',
  'answer',
  'names',
  'change',
  'lose',
  'large',
  'skip',
  'at',
] as const

function omit<T extends object>(value: T, key: string): T {
  return Object.fromEntries(Object.entries(value).filter(([name]) => name !== key)) as T
}

function* simplerSteps(step: Step): Generator<Step> {
  for (const key of OPTIONAL) if (key in step) yield omit(step, key)
  if (step.do === 'send' && step.plan && step.plan.length > 1) {
    for (const planned of step.plan) yield { ...step, plan: [planned] }
  }
  if (step.at && step.at !== 'model') yield { ...step, at: 'model' }
}

/** Scenarios that are one small change simpler, the biggest savings first. */
export function* simpler(scenario: Scenario): Generator<Scenario> {
  const { steps, faults = [] } = scenario
  if (faults.length > 0) yield omit(scenario, 'faults')
  for (let at = steps.length - 1; at >= 0 && steps.length > 1; at--)
    yield { ...scenario, steps: steps.toSpliced(at, 1) }
  for (let at = faults.length - 1; at >= 0 && faults.length > 1; at--)
    yield { ...scenario, faults: faults.toSpliced(at, 1) }
  // A step often matters only for the moment that it leaves the next one in.
  for (let at = steps.length - 2; at > 0; at--) {
    const { at: moment, skip } = steps[at] as Step
    const next = {
      ...omit(omit(steps[at + 1] as Step, 'at'), 'skip'),
      ...(moment && { at: moment }),
      ...(skip && { skip }),
    }
    yield { ...scenario, steps: steps.toSpliced(at, 2, next) }
  }
  for (const key of ['order', 'narrow'] as const) if (key in scenario) yield omit(scenario, key)
  for (const [at, step] of steps.entries()) {
    for (const candidate of simplerSteps(step)) yield { ...scenario, steps: steps.with(at, candidate) }
  }
}

/** The scenario with these inputs alone, and then also with its first step and its restarts. */
export function cutDownTo(scenario: Scenario, ids: readonly string[]): Scenario[] {
  const named = scenario.steps.filter((step) => 'id' in step && ids.includes(step.id))
  const more = scenario.steps.filter((step, at) => at === 0 || step.do === 'restart' || named.includes(step))
  const cuts = more.length > named.length ? [named, more] : [named]
  return cuts
    .filter(({ length }) => length > 0 && length < scenario.steps.length)
    .map((steps) => ({ ...scenario, steps }))
}

/** Client calls and faults. */
export const stepsIn = ({ steps, faults = [] }: Scenario): number =>
  steps.filter((step) => step.do !== 'pass' || step.fail).length + faults.length
