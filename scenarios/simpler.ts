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
  // A real process has time for few tries, so this one is bold: the first step, and the inputs that a fault names.
  const named = steps.filter((step, at) => at === 0 || faults.some(({ input }) => 'id' in step && step.id === input))
  if (faults.length > 0 && named.length < steps.length - 1) yield { ...scenario, steps: named }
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

/** Client calls and faults. */
export const stepsIn = ({ steps, faults = [] }: Scenario): number =>
  steps.filter((step) => step.do !== 'pass' || step.fail).length + faults.length
