import fc from 'fast-check'
import type { Scenario, Step } from '../model/scenario.ts'

/** Without one of these, a step means nothing or is another step. */
const ESSENTIAL = ['do', 'id', 'kind', 'ms', 'gate', 'by', 'target', 'tool', 'stray', 'fail']

const simplerValues = (key: string, value: unknown): fc.Arbitrary<unknown> => {
  if (Array.isArray(value)) return fc.subarray(value, { minLength: Math.min(value.length, 1) })
  return key === 'at' ? fc.constantFrom('model', value) : fc.constant(value)
}

const withFewerFields = <T extends object>(
  fields: T,
  essential: readonly string[],
  values: (key: string, value: unknown) => fc.Arbitrary<unknown>,
): fc.Arbitrary<T> =>
  fc.record(Object.fromEntries(Object.entries(fields).map(([key, value]) => [key, values(key, value)])), {
    requiredKeys: essential.filter((key) => key in fields),
    noNullPrototype: true,
  }) as fc.Arbitrary<T>

/**
 * A scenario of the suite, or one with the faults that a sweep added, was never drawn. So fast-check shrinks it as a value of
 * these arbitraries: first that of its steps and faults, which saves most, then that of its steps' fields.
 */
export const PARTS_OF: readonly ((scenario: Scenario) => fc.Arbitrary<Scenario>)[] = [
  (scenario) =>
    withFewerFields(scenario, ['steps', 'item', 'calm'], (key, value) =>
      key === 'steps' || key === 'faults' ? simplerValues(key, value) : fc.constant(value),
    ),
  (scenario) =>
    withFewerFields(scenario, Object.keys(scenario), (key, value) =>
      key === 'steps'
        ? fc.tuple(...(value as Step[]).map((step) => withFewerFields(step, ESSENTIAL, simplerValues)))
        : fc.constant(value),
    ),
]

/** Client calls and faults. */
export const stepsIn = ({ steps, faults = [] }: Scenario): number =>
  steps.filter((step) => step.do !== 'pass' || step.fail).length + faults.length
